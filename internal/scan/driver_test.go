package scan_test

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"path"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/fixture"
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
	files := watchedFS{fixture.FS(t, chain), func(name string) {
		if name == "mark.bin" {
			cancel()
		}
	}}
	connector, err := mergetree.NewConnector(mergetree.Config{FS: files, Path: "."})
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	var figures mergetree.Stats
	const query = "SELECT body FROM wide WHERE mark = 9 SETTINGS max_threads = 1, merge_tree_min_rows_for_concurrent_read = 1"
	err = db.QueryRowContext(mergetree.WithStats(ctx, &figures), query).Scan(new(string))
	if !errors.Is(err, context.Canceled) || figures.RowsRead != granuleRows {
		t.Errorf("got %v after %d rows, want to be cancelled after one granule", err, figures.RowsRead)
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
