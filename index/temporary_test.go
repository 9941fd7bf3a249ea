package index_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/parse"
)

func TestTemporaryIndex(t *testing.T) {
	d := open(t, "keys", calendar.UTC)
	const query = "SELECT sum(id) FROM hourly WHERE id IN (7, 200)"
	d.expect(query, "207", -1)
	d.run("CREATE TEMPORARY INDEX ids ON hourly (id)")
	d.run("CREATE TEMPORARY INDEX IF NOT EXISTS ids ON hourly (moment)")
	if rows, granules := d.run(query); rows != "207" || granules < 2 || granules > 5 { // filters are seeded at random
		t.Errorf("%s = %s from %d granules, want 207 from about 2", query, rows, granules)
	}
	d.expect("SELECT count() FROM hourly WHERE id != 7", "319", -1)
	d.run("CREATE TEMPORARY INDEX ids ON sorted (id)")
	for refused, want := range map[string]string{
		"CREATE TEMPORARY INDEX ids ON hourly (id)":        "already has an index",
		"CREATE TEMPORARY INDEX other ON hourly (nothing)": "unknown column",
		"CREATE TEMPORARY INDEX other ON nothing (id)":     "unknown table",
		"DROP TEMPORARY INDEX other":                       "unknown temporary index",
		"DROP TEMPORARY INDEX ids":                         "several tables",
	} {
		if _, _, err := d.try(refused); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", refused, err, want)
		}
	}
	d.run("DROP TEMPORARY INDEX ids ON hourly")
	d.run("DROP TEMPORARY INDEX IF EXISTS ids ON hourly")
	d.expect(query, "207", -1)
}

func TestTemporaryIndexFollowsParts(t *testing.T) {
	d := open(t, "keys", calendar.UTC)
	parts, _ := filepath.Glob(filepath.Join(d.dir, "store/*/*/202402_*"))
	if len(parts) != 1 {
		t.Fatalf("the parts are %v", parts)
	}
	aside := filepath.Join(t.TempDir(), "part")
	if err := os.Rename(parts[0], aside); err != nil {
		t.Fatal(err)
	}
	d.run("CREATE TEMPORARY INDEX ids ON computed (id)")
	if err := os.Rename(aside, parts[0]); err != nil {
		t.Fatal(err)
	}
	if rows, granules := d.run("SELECT id FROM computed WHERE id = 300"); rows != "300" || granules < 1 || granules > 4 {
		t.Errorf("found %q in %d granules, want 300 in about 1", rows, granules)
	}
}

func TestTemporaryIndexSkipsPatchedParts(t *testing.T) {
	d := open(t, "changes", calendar.UTC)
	d.run("CREATE TEMPORARY INDEX by_n ON patched (n)")
	d.expect("SELECT id FROM patched WHERE n = 100", "2", 4)
}

func TestTemporaryIndexIsCharged(t *testing.T) {
	c, err := catalog.Open(t.Context(), catalog.Config{FS: fixture.FS(t, "testdata/keys.zip"), Path: "."})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	table, err := c.Table(t.Context(), "default", "sorted")
	if err != nil {
		t.Fatal(err)
	}
	const limit = 6000 // enough for one index
	budget := memory.NewBudget(nil, "limit", limit)
	indexes, request := index.NewTemporary(budget), index.Request{Context: t.Context()}
	if err := indexes.Create(request, &parse.CreateIndex{Name: "first", Column: "id"}, table); err != nil {
		t.Fatal(err)
	}
	if err := indexes.Create(request, &parse.CreateIndex{Name: "second", Column: "visitor"}, table); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("a second index gives %v", err)
	}
	if err := errors.Join(indexes.Drop(&parse.DropIndex{Name: "first"}), budget.Reserve(limit)); err != nil {
		t.Errorf("after DROP: %v", err)
	}
}
