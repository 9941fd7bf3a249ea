package mergetreetest_test

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/mergetreetest"
)

// expect compares a query's one column of strings, joined by spaces.
func expect(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	rows, err := db.Query(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	var got []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			t.Fatal(err)
		}
		got = append(got, value)
	}
	if err := rows.Err(); err != nil || strings.Join(got, " ") != want {
		t.Errorf("%s:\n got %s, %v\nwant %s", query, strings.Join(got, " "), err, want)
	}
}

func TestProductionSchemaSavedOnWindows(t *testing.T) {
	text, err := os.ReadFile("testdata/production.ddl")
	if err != nil {
		t.Fatal(err)
	}
	db := mergetreetest.Open(t, "\uFEFF"+strings.ReplaceAll(strings.ReplaceAll(string(text), "\r", ""), "\n", "\r\n"))
	expect(t, db, "SELECT toString((_part, status, day, body)) FROM requests_local FINAL ORDER BY at",
		`('202405_1_1_1',404,'2024-05-01','two\nlines') ('202406_2_2_1',200,'2024-06-01','ok')`)
	expect(t, db, "SELECT concat(engine, ': ', comment) FROM system.tables WHERE database = 'logs'", "ReplacingMergeTree: One row for each request")
}

func TestCommentEndsAtACarriageReturn(t *testing.T) {
	db := mergetreetest.Open(t, "CREATE TABLE t (s String) ORDER BY s;\rINSERT INTO t VALUES ('a');\r-- more\rINSERT INTO t VALUES ('b');\r")
	expect(t, db, "SELECT s FROM t ORDER BY s", "a b")
}

func TestDatabaseIsTheLastUsed(t *testing.T) {
	db := mergetreetest.Open(t, `CREATE TABLE t (s String) ORDER BY s; INSERT INTO t VALUES ('default');
		CREATE DATABASE "my-db"; USE "my-db"; CREATE TABLE t AS default.t; INSERT INTO t VALUES ('mine')`)
	expect(t, db, "SELECT s FROM t", "mine")
}

func TestEmptyScript(t *testing.T) {
	expect(t, mergetreetest.Open(t, " -- nothing", mergetreetest.Option{}), "SELECT currentDatabase()", "default")
}

func TestReplacingATableDropsItsRows(t *testing.T) {
	db := mergetreetest.Open(t, `CREATE TABLE t (a UInt8) ORDER BY a; INSERT INTO t VALUES (1);
		CREATE OR REPLACE TABLE t ORDER BY s AS SELECT toString(a + 1) AS s FROM t; INSERT INTO t SELECT s || '!' FROM t`)
	expect(t, db, "SELECT s FROM t ORDER BY s", "2 2!")
}

func TestSessionZoneReadsLiteralsAndLeavesKeys(t *testing.T) {
	db := mergetreetest.Open(t, `CREATE TABLE t (at DateTime) PARTITION BY toDate(at) ORDER BY at;
		SET session_timezone = 'Asia/Tokyo'; INSERT INTO t VALUES ('2025-01-02 03:00:00')`)
	expect(t, db, "SELECT concat(_partition_id, ' ', toString(at)) FROM t WHERE toDate(at) = '2025-01-01'", "20250101 2025-01-01 18:00:00")
}

func TestBadScriptsFailWithTheirLine(t *testing.T) {
	const table = "CREATE TABLE t (a UInt8, m MATERIALIZED a, n Nested(x UInt8, y UInt8), CONSTRAINT small CHECK a < 9) ORDER BY a;\n\n"
	for statement, want := range map[string]string{
		"INSERT INTO t VALUES (1,,)":                                 "expected an expression",
		"INSERT INTO tt VALUES (1)":                                  `did you mean "t"`,
		"INSERT INTO t VALUES (1)":                                   "row 1 has 1 values for 3 columns",
		"INSERT INTO t (a) VALUES (1), ('x')":                        "row 2, column a: 'x' is no UInt8",
		"INSERT INTO t (a) VALUES (1), (10)":                         "row 2 breaks the constraint small",
		"INSERT INTO t (m) VALUES (1)":                               "m is MATERIALIZED",
		"INSERT INTO t (a, a) VALUES (1, 1)":                         "named twice",
		"INSERT INTO t VALUES (1, [1], [])":                          "n.x and n.y differ in length",
		"INSERT INTO t (a) SELECT 1, 2":                              "2 values for 1 columns",
		"INSERT INTO t FORMAT Avro 1":                                "the input format Avro",
		"INSERT INTO t (a) VALUES (length('Caf\xe9'))":               "is not UTF-8",
		"USE nowhere":                                                "unknown database",
		"SET max_thread = 1":                                         "max_threads",
		"CREATE DATABASE default":                                    "exists already",
		"CREATE TABLE t (a UInt8)":                                   "exists already",
		"CREATE TABLE nowhere.u (a UInt8)":                           "unknown database",
		"CREATE TABLE u (a Strng)":                                   "column a",
		"CREATE TABLE u (a UInt8, a UInt8)":                          "defined twice",
		"CREATE TABLE u (a DEFAULT b, b DEFAULT a)":                  "depends on itself",
		"CREATE TABLE u (a UInt8 DEFAULT b, b UInt8 DEFAULT a)":      "depends on itself",
		"CREATE TABLE u (n Array(Int8), n.x Array(Int8))":            "name of a Nested",
		"CREATE TABLE u (a DEFAULT NULL)":                            "cannot have the type",
		"CREATE TABLE u (a UInt8) ORDER BY b":                        `"b"`,
		"CREATE TABLE u (a Nullable(UInt8)) ORDER BY a":              "allow_nullable_key",
		"CREATE TABLE u (a Int8, b Int8) PRIMARY KEY b ORDER BY a":   "must begin with the PRIMARY KEY",
		"CREATE TABLE u (a UInt8) ENGINE = ReplacingMergeTree(v)":    `column "v"`,
		"CREATE TABLE u (a UInt8) ENGINE = CollapsingMergeTree(a)":   "to be Int8",
		"CREATE TABLE u (a UInt8) ENGINE = MisspeltMergeTree":        "MisspeltMergeTree",
		"CREATE TABLE u (a UInt8, INDEX i a TYPE minimax)":           `did you mean "minmax"`,
		"CREATE TABLE u (a UInt8, INDEX i a TYPE tokenbf_v1(8,1,0))": "cannot index the type UInt8",
		"CREATE VIEW v AS SELECT b FROM t":                           `"b"`,

		"CREATE MATERIALIZED VIEW v TO t AS SELECT a FROM t; INSERT INTO t (a) SELECT 1": "feed one another",
	} {
		got := failureOf(func(t testing.TB) { mergetreetest.Dir(t, table+statement) })
		if !strings.Contains(got, "line 3") || !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant line 3 and %s", statement, got, want)
		}
	}
}

func TestOpenFSFailsForAMissingPath(t *testing.T) {
	if got := failureOf(func(t testing.TB) { mergetreetest.OpenFS(t, samples, "nowhere") }); !strings.Contains(got, "nowhere") {
		t.Errorf("got %q", got)
	}
}

func FuzzScript(f *testing.F) {
	f.Add("Array(Nullable(Decimal(9, 2)))", "[1.5, NULL]")
	f.Add("Map(LowCardinality(String), Tuple(Date, Dynamic))", "{'a': ('2020-01-01', [1, 2.5])}")
	f.Add("Variant(String, Array(JSON))", `['{"a": 1}']`)
	f.Fuzz(func(t *testing.T, typ, value string) {
		script := "CREATE TABLE t (c " + typ + "); INSERT INTO t VALUES (" + value + ")"
		if strings.Contains(typ+value, ";") {
			return
		}
		var readErr error
		message := failureOf(func(t testing.TB) { _, readErr = mergetreetest.Open(t, script).Exec("SELECT * FROM t") })
		if strings.Contains(message, "internal error") || readErr != nil {
			t.Errorf("%s: %s %v", script, message, readErr)
		}
	})
}
