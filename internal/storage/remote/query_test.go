package remote_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	"github.com/mergetree/mergetree/mergetreetest"
	_ "github.com/mergetree/mergetree/store/https"
	_ "github.com/mergetree/mergetree/store/s3"
)

// events returns the script of a table whose parts all span the same keys. Row n has the id 7n.
func events(parts, rowsEach int, settings string) string {
	script := []byte(`CREATE TABLE events (id UInt64, at DateTime('UTC'), kind LowCardinality(String), amount UInt32, note String)
		ENGINE = ReplacingMergeTree ORDER BY id SETTINGS ` + settings + ";")
	for part := range parts {
		script = fmt.Appendf(script, `INSERT INTO events SELECT 7 * (number * %d + %d) AS id, 1700000000 + intDiv(id, 70), concat('kind', toString(id %% 9)),
			intHash32(id), concat(hex(intHash64(id)), hex(intHash64(id + 1)), hex(intHash64(id + 2))) FROM numbers(%d);`, parts, part, rowsEach)
	}
	return string(script)
}

// A backup is a folder "backup" in root, laid out as BACKUP does.
type backup struct {
	root  string
	bytes int64 // of the tables
}

func newBackup(t testing.TB, script string) backup {
	dir, b := mergetreetest.Dir(t, script), backup{root: t.TempDir()}
	list, stored := []byte("<config><version>1</version><uuid>1</uuid><contents>"), map[filehash.Hash]string{}
	add := func(name string, data []byte) {
		hash := filehash.Of(data)
		list = fmt.Appendf(list, "<file><name>%s</name><size>%d</size><checksum>%016x%016x</checksum>", name, len(data), hash.High, hash.Low)
		if first, duplicate := stored[hash]; duplicate {
			list = fmt.Appendf(list, "<data_file>%s</data_file>", first)
		} else {
			stored[hash] = name
			b.write(t, name, data)
		}
		list, b.bytes = append(list, "</file>"...), b.bytes+int64(len(data))
	}
	rows, err := open(t, dir).Query("SELECT name, create_table_query, data_paths[1] FROM system.tables WHERE database = 'default'")
	check(t, err)
	for rows.Next() {
		var table, definition, path string
		check(t, rows.Scan(&table, &definition, &path))
		add("metadata/default/"+table+".sql", []byte(definition))
		files, err := fs.Glob(os.DirFS(path), "*/*")
		check(t, err)
		for _, file := range files {
			data, err := os.ReadFile(filepath.Join(path, file))
			check(t, err)
			add("data/default/"+table+"/"+file, data)
		}
	}
	check(t, rows.Err())
	b.write(t, ".backup", append(list, "</contents></config>"...))
	return b
}

func (b backup) write(t testing.TB, name string, data []byte) {
	path, past := filepath.Join(b.root, "backup", name), time.Now().Add(-time.Hour)
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644), os.Chtimes(path, past, past)))
}

func check(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dsn string) *sql.DB {
	db, err := sql.Open("mergetree", dsn)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// coldQuery opens a place for one query of one value.
func coldQuery(t testing.TB, dsn, query string) (value string, stats mergetree.Stats) {
	t.Helper()
	db := open(t, dsn)
	check(t, errors.Join(db.QueryRowContext(mergetree.WithStats(t.Context(), &stats), query).Scan(&value), db.Close()))
	return value, stats
}

func TestQueriesFetchLittle(t *testing.T) {
	const small = "index_granularity = 256, "
	for layout, settings := range map[string]string{"wide": small + "min_bytes_for_wide_part = 0", "compact": small + "min_bytes_for_wide_part = 1000000000"} {
		b := newBackup(t, events(4, 16<<10, settings))
		store := fakestore.New(t, os.DirFS(b.root))
		for _, test := range []struct {
			query    string
			requests int64
			percent  int64 // of the table's bytes
		}{
			{"SELECT count() FROM events", 11, 1},
			{"SELECT note FROM events WHERE id = 70000", 32, 7},
			{"SELECT note FROM events WHERE id > 1000 LIMIT 1 SETTINGS max_threads = 1", 24, 4},
			{"SELECT note FROM events ORDER BY id DESC LIMIT 1", 24, 4},
			{"SELECT sum(cityHash64(*)) FROM events", 70, 101},
			{"SELECT sum(cityHash64(*)) FROM events FINAL", 70, 101},
		} {
			want, local := coldQuery(t, filepath.Join(b.root, "backup"), test.query)
			for _, scheme := range []bucket.Scheme{bucket.S3, bucket.HTTPS} {
				got, stats := coldQuery(t, store.DSN(scheme, "backup"), test.query)
				if got != want || stats.Requests > test.requests || stats.BytesFetched*100 > test.percent*b.bytes {
					t.Errorf("%s, %s: %s: got %s by %d requests for %d of %d bytes, want %s", layout, scheme, test.query, got, stats.Requests, stats.BytesFetched, b.bytes, want)
				}
				if stats.Requests == 0 || local.Requests != 0 {
					t.Errorf("got %d requests, and %d locally", stats.Requests, local.Requests)
				}
			}
		}
	}
}

func TestColumnsBehindASelectiveFilterStayInTheStore(t *testing.T) {
	b := newBackup(t, events(2, 16<<10, "index_granularity = 256, min_bytes_for_wide_part = 0"))
	dsn := fakestore.New(t, os.DirFS(b.root)).DSN(bucket.S3, "backup")
	const query = "SELECT note FROM events WHERE amount = intHash32(toUInt64(70000))"
	if _, stats := coldQuery(t, dsn, query); stats.BytesFetched > b.bytes/8 {
		t.Errorf("fetched %d of %d bytes", stats.BytesFetched, b.bytes)
	}
	var last string
	rows, err := open(t, dsn).Query("EXPLAIN ANALYZE " + query)
	for check(t, err); rows.Next(); {
		check(t, rows.Scan(&last))
	}
	if check(t, rows.Err()); !strings.HasPrefix(last, "Fetched ") {
		t.Errorf("the plan ends with %q", last)
	}
}

func tables(n int) (script string) {
	for i := range n {
		script += fmt.Sprintf("CREATE TABLE t%d (n UInt64) ENGINE = MergeTree ORDER BY n; INSERT INTO t%[1]d VALUES (%[1]d);", i)
	}
	return script
}

func TestListingTablesOpensNoPart(t *testing.T) {
	store := fakestore.New(t, os.DirFS(newBackup(t, tables(20)).root))
	store.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
		if strings.Contains(r.URL.String(), "data/default/t") && !strings.Contains(r.URL.Path, "metadata") {
			t.Errorf("asked for %s", r.URL)
		}
		return fakestore.None
	})
	for column, requests := range map[string]int64{"name": 3, "create_table_query": 23} {
		got, stats := coldQuery(t, store.DSN(bucket.S3, "backup"), "SELECT uniqExact("+column+") FROM system.tables WHERE database = 'default'")
		if got != "20" || stats.Requests != requests {
			t.Errorf("%s: got %s by %d requests", column, got, stats.Requests)
		}
	}
}

// Whichever request is refused or cancelled, the query is right or says so, and the next one is right.
func TestAnInterruptionLeavesNoTrace(t *testing.T) {
	script := events(2, 100, "min_bytes_for_wide_part = 0")
	const query = "SELECT sum(id) FROM events WHERE id > 0 SETTINGS salvage = 1"
	dir := mergetreetest.Dir(t, script)
	want, _ := coldQuery(t, dir, query)
	for key, root := range map[string]string{"backup": newBackup(t, script).root, filepath.Base(dir): filepath.Dir(dir)} {
		store := fakestore.New(t, os.DirFS(root))
		_, stats := coldQuery(t, store.DSN(bucket.S3, key), query)
		for struck := range 2 * int(stats.Requests) {
			ctx, cancel := context.WithCancel(t.Context())
			store.SetFaults(func(n int, _ *http.Request) fakestore.Fault {
				if n == struck/2 && struck%2 == 0 {
					return fakestore.Deny
				} else if n == struck/2 {
					cancel()
				}
				return fakestore.None
			})
			db, got := open(t, store.DSN(bucket.S3, key)), ""
			err := db.QueryRowContext(ctx, query).Scan(&got)
			if err == nil && got != want || errors.Is(err, errs.ErrCorrupt) || err != nil && !errors.Is(err, ctx.Err()) && !strings.Contains(err.Error(), "403") {
				t.Errorf("%s, request %d: got %s and %v, want %s", key, struck/2, got, err, want)
			}
			store.SetFaults(nil)
			if err := db.QueryRow(query).Scan(&got); err != nil || got != want {
				t.Errorf("%s, after request %d: got %s and %v, want %s", key, struck/2, got, err, want)
			}
			cancel()
			check(t, db.Close())
		}
	}
}
