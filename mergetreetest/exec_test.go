package mergetreetest_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/mergetreetest"
)

const eventsTable = `CREATE TABLE events (id UInt32, name String DEFAULT 'none', at DateTime64(3), price Decimal(20, 2))
	ENGINE = ReplacingMergeTree ORDER BY id;`

func mustExec(t *testing.T, db interface {
	Exec(string, ...any) (sql.Result, error)
}, statement string, args ...any) {
	t.Helper()
	if _, err := db.Exec(statement, args...); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// expectRows compares a query's rows, spelled as an array of tuples.
func expectRows(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow("SELECT toString(groupArray(tuple(*))) FROM (" + query + ")").Scan(&got); err != nil || got != want {
		t.Errorf("%s\ngot  %s, %v\nwant %s", query, got, err, want)
	}
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

const activeParts = "SELECT rows FROM system.parts WHERE active AND table = 'events' ORDER BY min_block_number"

func TestInsertTakesEachStyleOfArgument(t *testing.T) {
	db, at := mergetreetest.Open(t, eventsTable), time.Date(2025, 1, 31, 12, 0, 0, 123e6, time.UTC)
	mustExec(t, db, "INSERT INTO events VALUES (?, ?, ?, ?), (? + 1, ?, 0, 0)", 1, "it's", at, "123456789012345678.91", 1, nil)
	mustExec(t, db, "INSERT INTO events (name, id) VALUES ($2, $1)", 3, []byte("bytes"))
	mustExec(t, db, "INSERT INTO events (id, price) VALUES (@id, @price)", sql.Named("id", 4), sql.Named("price", 0.29))
	mustExec(t, db, "INSERT INTO {t:Identifier} (id, at) VALUES ({id:UInt32}, {at:DateTime64(3)})", sql.Named("t", "events"), sql.Named("id", 5), sql.Named("at", at))
	mustExec(t, db, "INSERT INTO events (id) SELECT number FROM numbers(9) WHERE number IN ?", []int{6})
	const zero = "'1970-01-01 00:00:00.000'"
	expectRows(t, db, "SELECT * FROM events ORDER BY id", `[(1,'it\'s','2025-01-31 12:00:00.123',123456789012345678.91),(2,'none',`+zero+
		`,0),(3,'bytes',`+zero+`,0),(4,'none',`+zero+`,0.29),(5,'none','2025-01-31 12:00:00.123',0),(6,'none',`+zero+`,0)]`)
	expectRows(t, db, activeParts, "[(2),(1),(1),(1),(1)]")
}

func TestExecStoresArgumentsInDefinitions(t *testing.T) {
	db := mergetreetest.Open(t, "")
	for _, name := range []string{"a", "b"} {
		mustExec(t, db, "CREATE TABLE {t:Identifier} (n UInt8, s String DEFAULT {s:String}) ENGINE = MergeTree ORDER BY n", sql.Named("t", name), sql.Named("s", name+"'"))
		mustExec(t, db, "INSERT INTO "+name+" (n) VALUES (1)")
	}
	mustExec(t, db, "CREATE VIEW v AS SELECT s FROM b WHERE n = {n:UInt8}")
	expectRows(t, db, "SELECT a.s, v.s FROM a, v(n = 1) AS v", `[('a\'','b\'')]`)
}

func TestWritesFollowTheirConnectionsUseAndSet(t *testing.T) {
	db := mergetreetest.Open(t, "CREATE DATABASE other")
	db.SetMaxOpenConns(1)
	for _, statement := range []string{"USE other", "SET optimize_on_insert = 0", eventsTable, "INSERT INTO events (id) VALUES (1), (1)"} {
		mustExec(t, db, statement)
	}
	expectRows(t, db, "SELECT id FROM other.events", "[(1),(1)]")
}

func TestDatabaseStaysWhenAnotherGetsTables(t *testing.T) {
	db := mergetreetest.Open(t, "CREATE DATABASE other")
	mustExec(t, db, "CREATE TABLE other.t (n UInt8) ENGINE = MergeTree ORDER BY n")
	expectRows(t, db, "SELECT currentDatabase()", "[('default')]")
}

func TestExecRefuses(t *testing.T) {
	db := mergetreetest.Open(t, eventsTable)
	for statement, words := range map[string]string{
		"INSERT INTO events": "has no rows",
		"INSERT INTO events (id) VALUES (1); INSERT INTO events (id) VALUES (2)": "one statement only",
		"INSERT INTO events (id, name) FORMAT CSV\n1,a\nx,b":                     `in the data, line 2: column id: "x" is no UInt32`,
		"INSERT INTO events FROM INFILE 'exec_test.go'":                          "support",
		"INSERT INTO events (name) SELECT * FROM file('exec_test.go', TSV)":      "file",
		"INSERT INTO FUNCTION file('written.csv') VALUES (1)":                    "support",
	} {
		_, err := db.Exec(statement)
		expectError(t, err, words)
	}
	expectRows(t, db, activeParts, "[]")
}

func TestInsertEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := mergetreetest.Open(t, eventsTable).ExecContext(ctx, "INSERT INTO events (id) SELECT sum(sipHash64(number)) FROM system.numbers")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func prepareBatch(t *testing.T, db *sql.DB, insert string) (*sql.Tx, *sql.Stmt) {
	t.Helper()
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	batch, err := tx.Prepare(insert)
	if err != nil {
		t.Fatal(err)
	}
	return tx, batch
}

func TestCommitMakesOneInsertOfABatch(t *testing.T) {
	for _, insert := range []string{"INSERT INTO events (name, id)", "INSERT INTO events (name, id) VALUES", "INSERT INTO events (name, id) VALUES (?, ?)"} {
		db := mergetreetest.Open(t, eventsTable)
		for _, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
			tx, batch := prepareBatch(t, db, insert)
			name := []byte("a")
			for id := range 3 {
				if _, err := batch.Exec(name, id); err != nil {
					t.Fatal(err)
				}
				name[0]++
			}
			expectRows(t, db, activeParts, "[]")
			if err := errors.Join(batch.Close(), end(tx)); err != nil {
				t.Fatal(err)
			}
		}
		expectRows(t, db, "SELECT id, name FROM events", "[(0,'a'),(1,'b'),(2,'c')]")
		expectRows(t, db, activeParts, "[(3)]")
	}
}

func TestABadRowSpoilsItsBatch(t *testing.T) {
	db := mergetreetest.Open(t, eventsTable)
	for words, row := range map[string][]any{"row 2, column id: -1 does not fit": {"b", -1}, "row 2 has 1 values for 2": {"b"}} {
		tx, batch := prepareBatch(t, db, "INSERT INTO events (name, id)")
		if _, err := batch.Exec("a", 1); err != nil {
			t.Fatal(err)
		}
		_, err := batch.Exec(row...)
		expectError(t, err, words)
		expectError(t, tx.Commit(), words)
	}
	expectRows(t, db, activeParts, "[]")
}

func TestRollbackKeepsWhatWasNotPrepared(t *testing.T) {
	db := mergetreetest.Open(t, eventsTable)
	tx, _ := prepareBatch(t, db, "INSERT INTO events")
	mustExec(t, tx, "INSERT INTO events (id) VALUES (?)", 1)
	_, err := tx.Prepare("INSERT INTO events (nothing)")
	expectError(t, err, "nothing")
	if err := tx.Rollback(); err != nil {
		t.Fatal(err)
	}
	expectRows(t, db, activeParts, "[(1)]")
}

func TestQueriesSeeWholeInsertsWhileOthersWrite(t *testing.T) {
	db := mergetreetest.Open(t, "CREATE TABLE t (writer UInt8, half UInt8) ENGINE = MergeTree PARTITION BY half ORDER BY writer")
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for round := 1; round <= 5; round++ {
				var own, all int
				_, err := db.Exec("INSERT INTO t VALUES ($1, 0), ($1, 1)", writer)
				if err == nil {
					err = db.QueryRow("SELECT countIf(writer = ?), count() FROM t", writer).Scan(&own, &all)
				}
				if err != nil || own != 2*round || all%2 != 0 {
					t.Errorf("after %d inserts: %d rows among %d, %v", round, own, all, err)
				}
			}
		})
	}
	writers.Wait()
}

func TestInsertWhileRowsAreOpen(t *testing.T) {
	db := mergetreetest.Open(t, eventsTable+"INSERT INTO events (id) VALUES (1), (2)")
	rows, err := db.Query("SELECT id FROM events")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for id := 0; rows.Next() && rows.Scan(&id) == nil; {
		mustExec(t, db, "INSERT INTO events (id) VALUES (?)", 10*id)
	}
	expectRows(t, db, "SELECT id FROM events ORDER BY id", "[(1),(2),(10),(20)]")
}

func TestOnlyFixturesTakeWrites(t *testing.T) {
	dir := mergetreetest.Dir(t, eventsTable)
	opened, err := sql.Open("mergetree", dir)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	for _, db := range []*sql.DB{opened, mergetreetest.OpenFS(t, os.DirFS(dir), ".")} {
		tx, batch := prepareBatch(t, db, "INSERT INTO events (id)")
		_, batchErr := batch.Exec(1)
		_, err := tx.Exec("INSERT INTO events (id) FORMAT CSV 1")
		if !errors.Is(batchErr, mergetree.ErrReadOnly) || !errors.Is(err, mergetree.ErrReadOnly) || tx.Commit() != nil {
			t.Errorf("got %v and %v", batchErr, err)
		}
	}
}

func TestNamesStayInsideTheDirectory(t *testing.T) {
	climbing := strings.NewReplacer("@", "/../../../../").Replace
	db := mergetreetest.Open(t, climbing(`CREATE DATABASE ".."; USE "..";
		CREATE TABLE "@t" ("@a" String, j JSON("@p" UInt8), e Tuple("@e" UInt8), v Variant(Enum8('@v' = 1), UUID), INDEX "@i" "@a" TYPE minmax)
		PARTITION BY "@a" ORDER BY () SETTINGS min_bytes_for_wide_part = 0;
		INSERT INTO "@t" VALUES ('@', '{"@q": 1}', tuple(1), '@v');
		CREATE TABLE "@log" ("@a" Tuple("@e" UInt8)) ENGINE = Log; INSERT INTO "@log" VALUES (tuple(1));
		CREATE MATERIALIZED VIEW "@view" TO INNER UUID '@id' ORDER BY () POPULATE AS SELECT * FROM "@log";
		CREATE FUNCTION "@f" AS () -> 1;
		ALTER TABLE "@t" MODIFY SETTING escape_variant_subcolumn_filenames = 0`))
	_, err := db.Exec(climbing(`INSERT INTO "@t" SELECT * FROM "@t"`))
	expectError(t, err, "leads outside")
	expectRows(t, db, climbing(`SELECT e.1, "@f"() FROM "@t"`), "[(1,1)]")
}

func TestScriptsInsertFormats(t *testing.T) {
	script := `CREATE TABLE t (n UInt8, s String DEFAULT 'none', c Nullable(Int8) DEFAULT 7) ENGINE = MergeTree ORDER BY n;
		INSERT INTO t FORMAT CSV
		1,it's; -- data,
		2,\N,\N
		3,"",""

		INSERT INTO t FORMAT JSONEachRow {"n": 4, "s": ";"}

		{"n": 5, "s": null, "c": null}; INSERT INTO t (s, n) SETTINGS format_csv_delimiter = '|' FORMAT CSVWithNames
		n|s
		6|a,b
		;
		INSERT INTO t FORMAT TSV` + "\n7\t\t1\n\t"
	for _, lineEnd := range []string{"\n", "\r\n"} {
		db := mergetreetest.Open(t, strings.ReplaceAll(script, "\n", lineEnd))
		expectRows(t, db, "SELECT * FROM t ORDER BY n", `[(1,'it\'s; -- data',7),(2,'none',NULL),(3,'',0),(4,';',7),(5,'none',NULL),(6,'a,b',7),(7,'',1)]`)
	}
}
