package backup

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// Backups that ClickHouse wrote are read in package catalog. These lists have the rarer entries.

func checksum(text string) string {
	hash := filehash.Of([]byte(text))
	return fmt.Sprintf("%016x%016x", hash.High, hash.Low)
}

func listed(name, text, more string) string {
	return fmt.Sprintf("<file><name>%s</name><size>%d</size><checksum>%s</checksum>%s</file>", name, len(text), checksum(text), more)
}

func listOf(files string) string {
	return "<config><version>1</version><contents>" + files + "</contents></config>"
}

// read returns the file f of a backup that has the given list.
func read(list string) (string, error) {
	system := vfs.NewSystem(0)
	defer system.Close()
	root, err := system.PathIn(fstest.MapFS{
		"new/.backup": {Data: []byte(list)},
		"new/f":       {Data: []byte("tail")},
		"new/other":   {Data: []byte("twin")},
		"old/.backup": {Data: []byte(listOf(listed("g", "head", "") + listed("loop", "loop", "<use_base>true</use_base>")))},
		"old/g":       {Data: []byte("head")},
	}, "")
	if err != nil {
		return "", err
	}
	base, err := Open(context.Background(), root.Join("old"), nil, func(_ context.Context, self *Backup) (*Backup, error) { return self, nil })
	if err != nil {
		return "", err
	}
	b, err := Open(context.Background(), root.Join("new"), nil, func(context.Context, *Backup) (*Backup, error) { return base, nil })
	if err != nil {
		return "", err
	}
	text, err := b.Root().Join("f").ReadFile(context.Background(), 100)
	return string(text), err
}

const useBase = "<use_base>true</use_base>"

var entries = []struct {
	text, more string
	err        error
}{
	{"tail", "", nil},
	{"", "", nil},
	{"twin", "<data_file>other</data_file>", nil},
	{"head", useBase, nil},
	{"headtail", useBase + "<base_size>4</base_size><base_checksum>" + checksum("head") + "</base_checksum>", nil},
	{"fail", "", errs.ErrCorrupt},
	{"longer", "", errs.ErrCorrupt},
	{"lost", useBase, errs.ErrCorrupt},
	{"loop", useBase, errs.ErrCorrupt},
	{"gone", "<data_file>gone</data_file>", errs.ErrCorrupt},
	{"head", "<data_file>../old/g</data_file>", errs.ErrCorrupt},
	{"tail", "<object_key>k</object_key>", errs.ErrUnsupported},
	{"tail", "<encrypted_by_disk>true</encrypted_by_disk>", errs.ErrCorrupt},
}

func TestEntries(t *testing.T) {
	for _, e := range entries {
		got, err := read(listOf(listed("f", e.text, e.more)))
		if !errors.Is(err, e.err) || err == nil && got != e.text {
			t.Errorf("%q %s: got %q, %v; want the error %v", e.text, e.more, got, err, e.err)
		}
	}
}

func TestCutListIsCorrupt(t *testing.T) {
	list := listOf(listed("f", "tail", ""))
	for size := range len(list) {
		if _, err := read(list[:size]); !errors.Is(err, errs.ErrCorrupt) {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
	}
}

func TestListAsAnEditorSavesIt(t *testing.T) {
	list := listOf(listed("a&amp;b", "", "") + listed("f", "twin", "<data_file>other</data_file><later/>"))
	list = "<?xml version=\"1.0\"?>\r\n" + strings.ReplaceAll(list, "><", ">\r\n  <")
	if got, err := read(list); got != "twin" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoFileIsPassedOver(t *testing.T) {
	list := listOf(listed("f", "tail", "") + listed("other", "twin", "") + listed("empty", "", ""))
	for at := range len(list) {
		if l, err := parseList([]byte(list[:at] + " " + list[at+1:])); err == nil && len(l.Files) != 3 {
			t.Errorf("damage at %d leaves %d files", at, len(l.Files))
		}
	}
	if _, err := read(strings.Replace(list, "<contents>", "<contents >", 1)); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, e := range entries {
		f.Add(listOf(listed("f", e.text, e.more)))
	}
	f.Fuzz(func(t *testing.T, list string) {
		if _, err := read(list); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}

// BenchmarkOpen reads the list of 1,000 parts of 50 columns.
func BenchmarkOpen(b *testing.B) {
	var files strings.Builder
	for i := range 100_000 {
		files.WriteString(listed(fmt.Sprintf("data/shop/orders/all_%d_%[1]d_0/column%d.bin", i/100, i%100), strconv.Itoa(i), ""))
	}
	system := vfs.NewSystem(0)
	defer system.Close()
	root, err := system.PathIn(fstest.MapFS{ListFile: {Data: []byte(listOf(files.String()))}}, "")
	b.SetBytes(int64(files.Len()))
	b.ReportAllocs()
	for err == nil && b.Loop() {
		_, err = Open(b.Context(), root, nil, nil)
	}
	if err != nil {
		b.Fatal(err)
	}
}
