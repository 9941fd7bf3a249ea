package extract_test

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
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

func ping(t *testing.T, dsn string) error {
	db, err := sql.Open("mergetree", dsn)
	if err != nil {
		return err
	}
	return errors.Join(db.PingContext(t.Context()), db.Close())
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
			if len(names) != 1 || !strings.HasPrefix(names[0], "x.incomplete-") {
				t.Fatalf("midway there is %q", names)
			}
			if err := ping(t, filepath.Join(parent, names[0])); err == nil || !strings.Contains(err.Error(), "no ClickHouse data directory") {
				t.Errorf("opening it midway: got %v", err)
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

// Git and zip keep neither empty folders nor, everywhere, links.
func TestAnExtractOpensWithItsFilesAlone(t *testing.T) {
	dir, _ := extracttest.Make(t, fixture.Dir(t, source), extract.Request{Names: []string{"shop.users", "journal", "rates"}, Where: []string{"0"}})
	files := fstest.MapFS{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = new(fstest.MapFile)
			files[name].Data, err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, sqltest.OpenFS(t, files), map[string]string{"SELECT count() FROM shop.users": "0", "SELECT count() FROM journal": "0", "SELECT count() FROM rates": "0"})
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
