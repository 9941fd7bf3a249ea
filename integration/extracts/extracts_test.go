// Package extracts_test holds what the commands extract and schema give against real ClickHouse.
package extracts_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/integration/clickhouse"
	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/writer/extract"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/mergetreetest"
)

const (
	root    = "../../"
	source  = root + "internal/writer/extract/testdata/source.zip"
	engines = "MergeTree|Log|Join|View"
)

type server struct {
	*clickhouse.Session
	t *testing.T
}

// start opens a directory as it is, without a configuration.
func start(t *testing.T, dir string) server {
	t.Helper()
	session, err := clickhouse.Open(dir, "--max_threads=1")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return server{session, t}
}

// startUnchanged opens a copy of a directory, in which nothing merges or mutates.
func startUnchanged(t *testing.T, dir string) server {
	t.Helper()
	scratch := t.TempDir()
	files, err := fixture.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	blocks, _ := fs.Glob(files, "store/*/*/1.bin")
	for _, name := range blocks { // of Set and Join tables, whose empty folder the zip has lost
		files[path.Join(path.Dir(name), logfile.Staging)] = new(fstest.MapFile)
	}
	session, err := clickhouse.OpenCopy(scratch, files, clickhouse.FullDisk)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return server{session, t}
}

func (s server) text(sql string) string {
	s.t.Helper()
	out, err := s.Query(sql, "TSVRaw")
	if err != nil {
		s.t.Fatalf("%.200s: %v", sql, err)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (s server) check() {
	s.t.Helper()
	if detached := s.text("SELECT table, name FROM system.detached_parts"); detached != "" {
		s.t.Errorf("ClickHouse set parts aside:\n%s", detached)
	}
	for _, table := range extracttest.Tables(s.text, "MergeTree|Log") {
		if passed := s.text("CHECK TABLE " + table + " SETTINGS check_query_single_value_result = 1"); passed != "1" {
			s.t.Errorf("%s: %s", table, s.text("CHECK TABLE "+table))
		}
	}
}

// expectRows checks a directory, and then again after a merge, which reads every stream and trusts the order.
func expectRows(t *testing.T, dir string, want map[string][]string) {
	t.Helper()
	s := start(t, dir)
	defer s.Close()
	s.check()
	extracttest.Compare(t, extracttest.Contents(s.text, engines), want)
	for _, table := range extracttest.Tables(s.text, "MergeTree") {
		s.text("OPTIMIZE TABLE " + table + " FINAL")
	}
	s.check()
}

func TestClickHouseReadsAnExtractAsItsSource(t *testing.T) {
	original := startUnchanged(t, source)
	want := extracttest.Contents(original.text, engines)
	original.Close()
	dir := fixture.Dir(t, source)
	for _, request := range extracttest.Requests {
		target, _ := extracttest.Make(t, dir, request)
		expectRows(t, target, want)
	}
}

func TestPartsOfEveryType(t *testing.T) {
	columns, err := os.ReadFile("../formats/testdata/columns.txt")
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for line := range strings.Lines(string(columns)) {
		name, value, _ := strings.Cut(line, " ")
		values = append(values, value+" AS "+name)
	}
	script := fmt.Sprintf(`SET enable_nullable_tuple_type = 1;
		CREATE TABLE compact ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 16 AS WITH cityHash64(n) AS h SELECT number AS n, %s FROM numbers(50);
		CREATE TABLE wide ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 16, min_bytes_for_wide_part = 0 AS SELECT * FROM compact;
		CREATE TABLE stripes ENGINE = StripeLog AS SELECT * EXCEPT (json, typed_json, dynamic, map_state) FROM compact;
		CREATE TABLE joined ENGINE = Join(ANY, LEFT, n) AS SELECT n, s, list FROM compact;
		CREATE TABLE log ENGINE = Log AS SELECT * EXCEPT (variant, variants) FROM stripes`, strings.Join(values, ", "))
	dir := t.TempDir()
	original := start(t, dir)
	original.text(script)
	want := extracttest.Contents(original.text, engines)
	original.Close()
	for name, request := range extracttest.Requests {
		t.Run(name, func(t *testing.T) {
			target, _ := extracttest.Make(t, dir, request)
			expectRows(t, target, want)
		})
	}
	t.Run("fixture", func(t *testing.T) { expectRows(t, mergetreetest.Dir(t, script), want) })
}

func TestClickHouseNeedsNoKeyOrDiskOfTheSource(t *testing.T) {
	for name, sums := range map[string]map[string]string{
		"encrypted": {"rotated": "13", "tiered": "45", "inline": "9", "compact": "30", "log": "3", "columns": "1498500"},
		"objects":   {"tiered": "435", "wide": "36", "log": "6", "own": "11", "away.t": "15"},
	} {
		t.Run(name, func(t *testing.T) {
			target, _ := extracttest.Make(t, fixture.Dir(t, root+"testdata/"+name+".zip")+"?trust_config=1", extract.Request{})
			s := start(t, target)
			s.check()
			for table, want := range sums {
				if got := s.text("SELECT sum(v) FROM " + table); got != want {
					t.Errorf("%s: got %s, want %s", table, got, want)
				}
			}
		})
	}
}

func TestClickHouseCarriesOnWithASample(t *testing.T) {
	target, _ := extracttest.Make(t, fixture.Dir(t, source), extract.Request{Where: []string{"orders: id < 10", "allowed: id < 3"}})
	const script = `SET mutations_sync = 1;
		INSERT INTO shop.orders (id, user_id, at) VALUES (500, 1, '2025-01-25 00:00:00');
		INSERT INTO journal VALUES (10, 'new');
		ALTER TABLE shop.orders MATERIALIZE PROJECTION per_user;
		UPDATE ` + "`odd db.x`.`changed/t`" + ` SET n = 1 WHERE id = 6;
		SELECT count() FROM shop.orders WHERE user_id = 1 GROUP BY user_id SETTINGS force_optimize_projection = 1;
		SELECT sum(orders) FROM shop.daily;
		SELECT sum(n) FROM ` + "`odd db.x`.`changed/t`" + `;
		SELECT count(), countIf(id IN allowed), with_tax(4) FROM journal`
	s := start(t, target)
	if got, want := s.text(script), "2\n101\n8\n11\t3\t5"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s.check()
}

func TestSchemaReplays(t *testing.T) {
	const definitions = "SELECT create_table_query FROM system.tables WHERE database IN ('default', 'shop', 'odd db.x') AND name NOT LIKE '.inner%' ORDER BY ALL"
	original := startUnchanged(t, source)
	want := original.text(definitions)
	original.Close()
	dir := fixture.Dir(t, source)

	s := start(t, t.TempDir())
	s.text(extracttest.Schema(t, dir, false).Script())
	if got := s.text(definitions); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	s.Close()

	s = start(t, t.TempDir())
	s.text(extracttest.Schema(t, dir, true).Script())
	s.text("INSERT INTO shop.users VALUES (1, 'one', 1); INSERT INTO shop.orders (user_id) VALUES (1); SYSTEM RELOAD DICTIONARY shop.names")
	if got := s.text("SELECT buyer, with_tax(n) FROM shop.a_view"); got != "one\t1.25" {
		t.Errorf("standalone: got %q", got)
	}
}
