package memfs_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/writer/memfs"
)

func TestEditsLeaveTheOldTree(t *testing.T) {
	old := memfs.NewFolder().With("b/y", memfs.NewFile([]byte("1"))).With("b/x", memfs.NewFile(nil)).With("a", memfs.NewFolder())
	edited := old.With("b/x", nil).With("c/d", old.At("b")).With("b/y", memfs.NewFile([]byte("2"))).With("no/such", nil)
	if err := fstest.TestFS(old, "a", "b/x", "b/y"); err != nil {
		t.Error(err)
	}
	if err := fstest.TestFS(edited, "b/y", "c/d/x", "c/d/y"); err != nil {
		t.Error(err)
	}
	if names := slices.Concat(edited.Names(), edited.At("b").Names()); !slices.Equal(names, []string{"a", "b", "c", "y"}) {
		t.Errorf("got the names %q", names)
	}
	if data := string(old.At("b/y").Data()) + string(edited.At("b/y").Data()); data != "12" {
		t.Errorf("got the contents %q", data)
	}
}
