package extract_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/writer/extract"
)

func entries(t *testing.T, dir string) (names []string) {
	t.Helper()
	list, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range list {
		names = append(names, entry.Name())
	}
	return names
}

func TestNothingIsOverwritten(t *testing.T) {
	dir, parent := fixture.Dir(t, source), t.TempDir()
	t.Chdir(parent)
	write(t, "file", "mine")
	if err := errors.Join(os.Mkdir("empty", 0o700), os.Symlink("nowhere", "dangling"), os.Symlink(dir, "link")); err != nil {
		t.Fatal(err)
	}
	before := entries(t, dir)
	for target, want := range map[string]string{
		"file": "exists already", "empty": "exists already", "empty/": "exists already", "dangling": "exists already", ".": "exists already",
		"link/new": "lies in the source", filepath.Join(dir, "store", "new"): "lies in the source", "no/new": "the folder that is to hold",
	} {
		if _, err := extract.Run(t.Context(), extracttest.Open(t, dir), extract.Request{Target: target}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
	appear := func(ctx context.Context, _ string) context.Context {
		write(t, "late/file", "mine")
		return ctx
	}
	_, err := extract.Run(t.Context(), extracttest.Open(t, dir), extract.Request{Target: "late", Names: []string{"journal"}, Watch: appear})
	if err == nil || !slices.Equal(entries(t, "late"), []string{"file"}) {
		t.Errorf("a target that appeared meanwhile: got %v and %q", err, entries(t, "late"))
	}
	if got := entries(t, parent); len(got) != 5 || !slices.Equal(entries(t, dir), before) {
		t.Errorf("got %q, and %q in the source", got, entries(t, dir))
	}
}

// What lies there before the last table is what kill -9 would leave.
func TestInterruptedRunLeavesNothing(t *testing.T) {
	dir := fixture.Dir(t, source)
	for _, request := range extracttest.Requests {
		parent := t.TempDir()
		ctx, interrupt := context.WithCancel(t.Context())
		request.Target, request.Names = filepath.Join(parent, "x"), []string{"shop.users", "shop.wide"}
		request.Watch = func(ctx context.Context, table string) context.Context {
			if table != "shop.wide" {
				return ctx
			}
			names := entries(t, parent)
			if len(names) != 1 || !strings.HasPrefix(names[0], "x.incomplete-") || !slices.Equal(entries(t, filepath.Join(parent, names[0])), []string{"store"}) {
				t.Errorf("midway there is %q", names)
			}
			interrupt()
			return ctx
		}
		_, err := extract.Run(ctx, extracttest.Open(t, dir), request)
		if left := entries(t, parent); !errors.Is(err, context.Canceled) || len(left) > 0 {
			t.Errorf("got %v and %q", err, left)
		}
		interrupt()
	}
}

func TestProgressReachesEachTablesRows(t *testing.T) {
	dir := fixture.Dir(t, source)
	for name, request := range extracttest.Requests {
		var last mergetree.Progress
		request.Names = []string{"shop.users"}
		request.Watch = func(ctx context.Context, _ string) context.Context {
			return mergetree.WithProgress(ctx, func(p mergetree.Progress) { last = p })
		}
		if extracttest.Make(t, dir, request); last.Rows != 150 || last.TotalRows != 150 || last.Bytes == 0 {
			t.Errorf("%s: got %+v", name, last)
		}
	}
}
