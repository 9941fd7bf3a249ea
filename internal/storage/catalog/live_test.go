package catalog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/testkit/faultfs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// settle waits until the stamps of what was just written can be relied on, where times are fine.
func settle() { time.Sleep(40 * time.Millisecond) }

func TestChangesAreSeen(t *testing.T) {
	for _, pause := range []func(){func() {}, settle} {
		root := fixture.Dir(t, "testdata/server.zip")
		at := func(name string) string { return filepath.Join(root, name) }
		c := open(t, Config{Path: root})
		step := func(table, want string) {
			t.Helper()
			for range 2 {
				got, err := partsOf(c, table)
				if err != nil {
					got = "error: " + err.Error()
				}
				expect(t, got, want)
				pause()
			}
		}
		step("events", eventsParts)

		check(os.Rename(at(eventsDir+"/detached/202403_4_4_0"), at(eventsDir+"/202403_4_4_0")))
		step("events", eventsParts+" 202403_4_4_0:1")

		check(os.RemoveAll(at(eventsDir + "/202403_4_4_0")))
		check(os.CopyFS(at(eventsDir+"/202403_4_4_0"), os.DirFS(at(eventsDir+"/202401_1_2_1"))))
		step("events", eventsParts+" 202403_4_4_0:3")

		before := must(c.Table(t.Context(), "", "events"))
		check(os.WriteFile(at(eventsSQL), []byte(strings.Replace(string(must(os.ReadFile(at(eventsSQL)))), "twice", "again", 2)), 0o600))
		if _, err := before.Snapshot(t.Context()); !errors.Is(err, vfs.ErrChanged) {
			t.Errorf("a snapshot of an outdated definition: %v", err)
		}
		if must(c.Table(t.Context(), "", "events")).Column("again") == nil {
			t.Error("a new column is not seen")
		}

		check(os.Rename(at(eventsSQL), at(defaultDir+"/moved.sql")))
		step("events", "error: unknown table")
		if left := c.CacheBytes(); left != 0 {
			t.Errorf("%d bytes of a dropped table stay cached", left)
		}
		step("moved", eventsParts+" 202403_4_4_0:3")
	}
}

func TestReplacedArchiveIsSeen(t *testing.T) {
	inner := load("server")
	files := fstest.MapFS{"a.zip": zipped(inner)}
	c := open(t, Config{FS: files, Path: "a.zip"})
	if must(c.Table(t.Context(), "", "events")) != must(c.Table(t.Context(), "default", "events")) {
		t.Error("an unchanged archive is read again")
	}
	move(inner, eventsDir+"/202402_3_3_0", eventsDir+"/202402_7_7_0")
	files["a.zip"] = zipped(inner)
	expect(t, must(partsOf(c, "events")), "202401_1_2_1:3 202402_7_7_0:1")
}

// torn makes one listing of a directory miss a merge's result and one of its sources.
type torn struct {
	fstest.MapFS
	once *sync.Once
}

func (f torn) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.MapFS.ReadDir(name)
	if name == "data/h/patched" {
		f.once.Do(func() {
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "all_1_2_1" || e.Name() == "all_2_2_0" })
		})
	}
	return entries, err
}

func TestTornListingIsRepeated(t *testing.T) {
	expect(t, outcome(Config{FS: torn{load("history"), new(sync.Once)}}, "patched"), "all_1_2_1:2 all_5_5_0:1")
}

// late shows a mutation's file only from the third listing on.
type late struct {
	fstest.MapFS
	listings *int
}

func (f late) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.MapFS.ReadDir(name)
	if name == "data/h/renamed" {
		if *f.listings++; *f.listings < 3 {
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "mutation_2.txt" })
		}
	}
	return entries, err
}

func TestMutationThatFollowsItsDefinitionIsAwaited(t *testing.T) {
	files := load("history")
	c := open(t, Config{FS: late{files, new(int)}})
	files["metadata/h/renamed.sql"].ModTime = time.Now().Add(alterWindow)
	expect(t, must(storedNames(c, "renamed", "b")), "a b")
}

func TestDefinitionBehindItsMutationIsNotUsed(t *testing.T) {
	files := load("history")
	edit(files, "metadata/h/renamed.sql", "`b`", "`a`")
	if got, err := storedNames(open(t, Config{FS: files}), "renamed", "a"); !errors.Is(err, vfs.ErrChanged) {
		t.Errorf("got %s, %v", got, err)
	}
}

func snapshotOf(c *Catalog) *Snapshot {
	return must(must(c.Table(context.Background(), "", "events")).Snapshot(context.Background()))
}

func TestConcurrentQueriesShareParts(t *testing.T) {
	c := open(t, Config{Path: "testdata/server.zip"})
	want := snapshotOf(c).Parts[0].Part
	var queries sync.WaitGroup
	for range 50 {
		queries.Go(func() {
			if got := snapshotOf(c).Parts[0].Part; got != want {
				t.Errorf("part %s was opened again", got.Name)
			}
		})
	}
	queries.Wait()
}

func TestWarmLookUpOpensNothing(t *testing.T) {
	dir := fixture.Dir(t, "testdata/server.zip")
	counter := faultfs.New(os.DirFS(dir), faultfs.None, 0)
	c := open(t, Config{FS: counter})
	settle()
	if info := must(must(c.Locate(t.Context(), place.Key{Database: "default", Name: "events"}, new(vfs.Watch))).File.Parent().Stat(t.Context())); !info.Stamp.Proves(info.Stamp) {
		t.Skip("this file system's times are too coarse")
	}
	first, before := snapshotOf(c), counter.Operations()
	if again, cost := snapshotOf(c), counter.Operations()-before; again != first || cost > 12 {
		t.Errorf("a warm look-up took %d operations; same snapshot: %v", cost, again == first)
	}
}

func BenchmarkWarmSnapshot(b *testing.B) {
	c := open(b, Config{Path: fixture.Dir(b, "testdata/server.zip")})
	settle()
	b.ReportAllocs()
	for b.Loop() {
		snapshotOf(c)
	}
}

func BenchmarkColdSnapshot(b *testing.B) {
	dir := fixture.Dir(b, "testdata/server.zip")
	settle()
	for b.Loop() {
		c := must(Open(b.Context(), Config{Path: dir}))
		snapshotOf(c)
		c.Close()
	}
}
