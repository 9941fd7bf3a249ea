package scan_test

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"path"
	"sync/atomic"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// A watchedFS tells of each file that is opened.
type watchedFS struct {
	fs.FS
	opened func(name string)
}

func (w watchedFS) Open(name string) (fs.File, error) {
	w.opened(path.Base(name))
	return w.FS.Open(name)
}

func TestScanStopsWhileNothingPasses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var parts atomic.Int32
	files := watchedFS{fixture.FS(t, chain), func(name string) {
		if name == "data.bin" {
			parts.Add(1)
			cancel()
		}
	}}
	connector, err := mergetree.NewConnector(mergetree.Config{FS: files, Path: "."})
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	const query = "SELECT n FROM logs WHERE note = 'none' SETTINGS max_threads = 1"
	err = db.QueryRowContext(ctx, query).Scan(new(string))
	if closing := db.Close(); closing != nil { // waits for the workers
		t.Fatal(closing)
	}
	if !errors.Is(err, context.Canceled) || parts.Load() != 1 {
		t.Errorf("got %v after %d of 3 parts, want to be cancelled in the first", err, parts.Load())
	}
}

func BenchmarkLookUp(b *testing.B) {
	db, err := sql.Open("mergetree", fixture.Dir(b, chain))
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	statement, err := db.Prepare("SELECT body, divisor FROM wide WHERE id = ?")
	if err != nil {
		b.Fatal(err)
	}
	defer statement.Close()
	for id := 0; b.Loop(); id = (id + 97) % 2048 {
		if err := statement.QueryRow(id).Scan(new(string), new(int)); err != nil {
			b.Fatal(err)
		}
	}
}
