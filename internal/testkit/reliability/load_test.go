//go:build unix

package reliability

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/mergetreetest"
)

var partCount = flag.Int("parts", 300, "the number of parts in the table that has many")

func limitDescriptors(t *testing.T) {
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: old.Max}))
	t.Cleanup(func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectNoLeak returns a check that no goroutine was added, and that nothing under dir is held.
func expectNoLeak(t *testing.T, dir string) func() {
	before := runtime.NumGoroutine()
	return func() {
		for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before || holds(dir); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d goroutines are left; files are held: %t", runtime.NumGoroutine()-before, holds(dir))
			}
		}
	}
}

// manyParts returns a table's directory with n copies of a part that has the ids below 100.
func manyParts(t *testing.T, n int) string {
	data, dir := fixture.Dir(t, partsFixture), t.TempDir()
	found, _ := filepath.Glob(filepath.Join(data, "store/*/*/202401_*/data.bin"))
	entries, err := os.ReadDir(filepath.Dir(found[0]))
	must(t, err)
	for i := 1; i <= n; i++ {
		part := filepath.Join(dir, fmt.Sprintf("202401_%d_%[1]d_0", i))
		must(t, os.Mkdir(part, 0o755))
		for _, entry := range entries {
			must(t, os.Link(filepath.Join(filepath.Dir(found[0]), entry.Name()), filepath.Join(part, entry.Name())))
		}
	}
	return dir
}

// mapped returns a directory with a table t whose files are large enough to be mapped.
func mapped(t *testing.T) string {
	return mergetreetest.Dir(t, `CREATE TABLE t (n UInt64, h UInt64) ENGINE = MergeTree ORDER BY n SETTINGS min_bytes_for_wide_part = 0;
		INSERT INTO t SELECT number, cityHash64(number) FROM numbers(100000)`)
}

const sumOfMapped = "SELECT count(), countIf(h = cityHash64(n)) FROM t"

func TestManyPartsNeedFewDescriptors(t *testing.T) {
	dir := manyParts(t, *partCount)
	limitDescriptors(t)
	defer expectNoLeak(t, dir)()
	db := open(t, mergetree.Config{Path: dir, Table: "t"})
	defer db.Close()
	expect(t, db, "SELECT sum(id), uniqExact(name) FROM t", fmt.Sprint(4950**partCount, 100))
	expect(t, db, "SELECT name FROM t WHERE id = 5", strings.TrimSpace(strings.Repeat("name5\n", *partCount)))
}

func TestManyColumnsNeedFewDescriptors(t *testing.T) {
	dir := mergetreetest.Dir(t, "CREATE TABLE t ("+joined(1000, "c%[1]d UInt16", ",")+") ENGINE = MergeTree ORDER BY c0 SETTINGS min_bytes_for_wide_part = 0;"+
		"INSERT INTO t VALUES ("+joined(1000, "%[1]d", ",")+")")
	limitDescriptors(t)
	expect(t, open(t, mergetree.Config{Path: dir}), "SELECT * FROM t", joined(1000, "%[1]d", " "))
}

func TestConcurrentQueriesShareWorkersAndDescriptors(t *testing.T) {
	const queries = 500
	dir := manyParts(t, 4)
	limitDescriptors(t)
	defer expectNoLeak(t, dir)()
	db := open(t, mergetree.Config{Path: dir, Table: "t", Settings: map[string]string{
		"max_threads": "64", "merge_tree_min_rows_for_concurrent_read": "1", "merge_tree_min_bytes_for_concurrent_read": "1",
	}})
	defer db.Close()
	most := runtime.NumGoroutine() + 3*queries + max(2*runtime.GOMAXPROCS(0), 16) // ours, database/sql's and a leader each
	var group sync.WaitGroup
	for i := range queries {
		group.Go(func() {
			expect(t, db, fmt.Sprintf("SELECT id, count() FROM t WHERE id = %d GROUP BY id", i%100), fmt.Sprint(i%100, 4))
			if n := runtime.NumGoroutine(); n > most {
				t.Errorf("%d goroutines", n)
			}
		})
	}
	group.Wait()
}

func TestCloseDuringQueries(t *testing.T) {
	dir := mapped(t)
	defer expectNoLeak(t, dir)()
	for round := range 10 {
		db := open(t, mergetree.Config{Path: dir})
		var group sync.WaitGroup
		for query, want := range map[string]string{sumOfMapped: "100000 100000", "SELECT 1 FROM t WHERE h = cityHash64(n) AND n % 50000 = 0": "1\n1"} {
			for range 4 {
				group.Go(func() {
					got, err := want, error(nil)
					for err == nil && got == want {
						got, err = ask(t.Context(), db, query)
					}
					if err == nil || !strings.Contains(err.Error(), "closed") {
						t.Errorf("got %q, %v; want %q or an error that says closed", got, err, want)
					}
				})
			}
		}
		time.Sleep(time.Duration(round) * time.Millisecond)
		must(t, db.Close())
		group.Wait()
	}
}

func TestAMappedFileIsCutDuringAQuery(t *testing.T) {
	dir := mapped(t)
	db := open(t, mergetree.Config{Path: dir})
	rows, err := db.Query("SELECT n FROM t WHERE h = cityHash64(n) UNION ALL SELECT n FROM t WHERE h = cityHash64(n)")
	must(t, err)
	must(t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Base(name) == "h.bin" {
			return os.Truncate(name, 0)
		}
		return err
	}))
	_, during := read(rows)
	_, after := ask(t.Context(), db, sumOfMapped)
	for _, err := range []error{during, after} {
		if !errors.Is(err, mergetree.ErrCorrupt) || !strings.Contains(err.Error(), "table default.t, part all_1_1_0") {
			t.Errorf("got %v, want ErrCorrupt that names the part", err)
		}
	}
}

func TestAStreamOutlivesItsParts(t *testing.T) {
	dir := manyParts(t, 50)
	db := open(t, mergetree.Config{Path: dir, Table: "t"})
	rows, err := db.Query("SELECT 7 FROM t WHERE name != '' UNION ALL SELECT 7 FROM t WHERE id < 10")
	must(t, err)
	parts, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, part := range parts[1:] {
		must(t, os.RemoveAll(part))
	}
	expect(t, db, "SELECT count() FROM t", "100")
	if got, err := read(rows); err != nil || strings.Count(got, "7") != 50*110 {
		t.Errorf("got %d rows, %v; want %d", strings.Count(got, "7"), err, 50*110)
	}
}
