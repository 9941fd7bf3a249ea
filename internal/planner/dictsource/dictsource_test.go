package dictsource_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

// A directory is a copy of the fixture, whose definitions a test may change.
type directory struct {
	*sql.DB
	t      *testing.T
	tables string
}

func open(t *testing.T, keys string) directory {
	dir := fixture.Dir(t, "testdata/dictionaries.zip")
	found, _ := filepath.Glob(filepath.Join(dir, "store/*/*/source.sql"))
	db, err := sql.Open("mergetree", dir+"?timezone=UTC"+keys)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return directory{db, t, filepath.Dir(found[0])}
}

func (d directory) define(name, text string) {
	if err := os.WriteFile(filepath.Join(d.tables, name+".sql"), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d directory) defineDictionary(name, source string) {
	d.define(name, "CREATE DICTIONARY _ (id UInt64, s String) PRIMARY KEY id SOURCE("+source+") LIFETIME(MIN 0 MAX 0) LAYOUT(HASHED())")
}

func (d directory) value(query string) (value string, err error) {
	err = d.QueryRow(query).Scan(&value)
	return value, err
}

func (d directory) expect(query, want string) {
	d.t.Helper()
	if got, err := d.value(query); got != want || err != nil {
		d.t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
	}
}

// These answers are ClickHouse's, but cannot be recorded: it takes a Join table for empty once a
// fixture has lost the table's empty folder tmp.
func TestJoinTables(t *testing.T) {
	db := sqltest.Open(t, "testdata/dictionaries.zip")
	for query, want := range map[string]string{
		"SELECT * FROM first ORDER BY k":                                 "a\t1\tx\t[1]\nc\t2\tz\t[]",
		"SELECT * FROM every ORDER BY v":                                 "1\ta\n1\tb",
		"SELECT v FROM events ANY LEFT JOIN first ON id = k ORDER BY id": "a\nc\n",
		"SELECT (joinGet(first, 'v', id), joinGetOrNull('default.first', 'v', id), joinGet('first', 'a', id)) FROM events ORDER BY id": "('a','a',[1])\n('c','c',[])\n('',NULL,[])",
		"SELECT (joinGet('last', 'v', id, 's'), joinGet('first', 'l', nullIf(id, 2))) FROM events ORDER BY id":                         "('b','x')\n(NULL,'')\n(NULL,'')",
	} {
		if got := db.Text(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestOtherSourcesAreRefusedWithoutTheirSecrets(t *testing.T) {
	d := open(t, "")
	for _, source := range []string{
		"MYSQL(HOST 'db.invalid' PORT 3306 USER 'u' PASSWORD 'hunter2' REPLICA (HOST 'b.invalid' PRIORITY 1) TABLE 'source')",
		"HTTP(URL 'http://u:hunter2@web.invalid/' FORMAT TSV HEADERS (HEADER (NAME 'key' VALUE 'hunter2')))",
		"CLICKHOUSE(HOST 'other.invalid' PASSWORD 'hunter2' TABLE 'source')",
		"CLICKHOUSE(NAME hunter2 TABLE 'source')",
		"CLICKHOUSE(PASSWORD hunter2 hunter2)",
	} {
		d.defineDictionary("far", source)
		for _, query := range []string{"SELECT dictGet('far', 's', 1)", "SELECT count() FROM far"} {
			_, err := d.value(query)
			if !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), "default.far") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s from %s: %v", query, source, err)
			}
		}
	}
}

func TestRowsAreKeptUntilTheSourceChanges(t *testing.T) {
	d := open(t, "")
	d.define("base", "ATTACH VIEW _ (id UInt64, s String) AS SELECT id, toString(rand64()) AS s FROM default.source")
	d.defineDictionary("inner", "CLICKHOUSE(HOST 'localhost' PORT 9000 TABLE 'base')")
	d.defineDictionary("outer", "CLICKHOUSE(TABLE 'inner')")
	const query = "SELECT dictGet('outer', 's', 1)"
	// The stamps of files that were just written prove nothing yet.
	for previous, deadline := "", time.Now().Add(10*time.Second); ; time.Sleep(20 * time.Millisecond) {
		got, err := d.value(query)
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("the rows are never kept: %v", err)
		}
		if got == previous {
			break
		}
		previous = got
	}
	d.define("base", "ATTACH VIEW _ (id UInt64, s String) AS SELECT id, 'changed' AS s FROM default.source")
	d.expect(query, "changed")
}

func TestOnlyAQueryThatNeedsTheRowsLoadsThem(t *testing.T) {
	d := open(t, "")
	d.defineDictionary("failing", "CLICKHOUSE(QUERY 'SELECT id, toString(throwIf(id > 0)) FROM source')")
	if _, err := d.value("EXPLAIN SELECT dictGet('failing', 's', id) FROM events"); err != nil {
		t.Error(err)
	}
	d.expect("SELECT count() FROM (SELECT dictGet('failing', 's', id) FROM events)", "3")
	if _, err := d.value("SELECT dictGet('failing', 's', id) FROM events"); err == nil || !strings.Contains(err.Error(), "dictionary default.failing") {
		t.Error(err)
	}
}

func TestRowsCountAgainstTheMemoryLimit(t *testing.T) {
	d := open(t, "&max_server_memory_usage=64M")
	d.defineDictionary("huge", "CLICKHOUSE(QUERY 'SELECT number, repeat(''x'', 100) FROM numbers(100000000)')")
	if _, err := d.value("SELECT dictGet('huge', 's', 1)"); !errors.Is(err, errs.ErrLimit) {
		t.Error(err)
	}
	d.expect("SELECT dictGet('hashed', 's', 1)", "a")
}

func TestTheUsersSettingsDoNotReachTheSource(t *testing.T) {
	d := open(t, "&join_use_nulls=1")
	d.defineDictionary("joined", "CLICKHOUSE(QUERY 'SELECT number, toTypeName(id) FROM numbers(2) AS n LEFT JOIN source ON number = id')")
	d.expect("SELECT dictGet('joined', 's', 0)", "UInt64")
}

func TestACycleOfSourcesIsAnError(t *testing.T) {
	d := open(t, "")
	d.defineDictionary("one", "CLICKHOUSE(TABLE 'two')")
	d.defineDictionary("two", "CLICKHOUSE(TABLE 'one')")
	if _, err := d.value("SELECT dictGet('one', 's', 1)"); err == nil || !strings.Contains(err.Error(), "leads back to default.one") {
		t.Error(err)
	}
}
