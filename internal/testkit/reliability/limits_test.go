package reliability

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
)

func nest(depth int, before, core, after string) string {
	return strings.Repeat(before, depth) + core + strings.Repeat(after, depth)
}

func TestRunawayQueriesAreRefused(t *testing.T) {
	db := openParts(t)
	for name, query := range map[string]string{
		"text":              "SELECT 1" + strings.Repeat(" ", 16<<20),
		"parentheses":       "SELECT " + nest(100_000, "(", "1", ")"),
		"calls":             "SELECT " + nest(1001, "abs(", "1", ")"),
		"arrays":            "SELECT " + nest(100_000, "[", "1", "]"),
		"prefixes":          "SELECT " + strings.Repeat("NOT ", 100_000) + "1",
		"sums":              "SELECT 1" + strings.Repeat(" + 1", 100_000),
		"casts":             "SELECT 1" + strings.Repeat("::Int8", 100_000),
		"subqueries":        nest(1001, "SELECT * FROM (", "SELECT 1", ")"),
		"joins":             "SELECT 1 FROM " + joined(5000, "numbers(1) AS t%[1]d", ", "),
		"types":             "SELECT CAST([], '" + nest(100_000, "Array(", "Int8", ")") + "')",
		"alias chain":       "WITH 1 AS a0, " + joined(2000, "a%d + 1 AS a%d", ", ") + " SELECT a2000",
		"doubling aliases":  "SELECT number AS a0, " + joined(60, "a%d + a%[1]d AS a%d", ", ") + " FROM numbers(1)",
		"doubling tuples":   "WITH 1 AS a0, " + joined(60, "(a%d, a%[1]d) AS a%d", ", ") + " SELECT a60",
		"doubling strings":  "WITH 'a' AS a0, " + joined(60, "concat(a%d, a%[1]d) AS a%d", ", ") + " SELECT a60 SETTINGS max_memory_usage = 10000000",
		"doubling lambdas":  "WITH x -> x + 1 AS f0, " + joined(60, "x -> f%d(f%[1]d(x)) AS f%d", ", ") + " SELECT f60(1)",
		"doubling CTEs":     "WITH t0 AS (SELECT 1), " + joined(60, "t%[2]d AS (SELECT * FROM t%[1]d UNION ALL SELECT * FROM t%[1]d)", ", ") + " SELECT * FROM t60",
		"endless recursion": "WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n FROM t) SELECT count() FROM t",
		"cube":              "SELECT 1 FROM numbers(1) GROUP BY CUBE(" + joined(40, "number + %[1]d", ", ") + ")",
		"time":              "SELECT sum(number) FROM numbers(1e18) SETTINGS max_execution_time = 0.02",
		"time in subquery":  "SELECT (SELECT sum(number) FROM numbers(1e18)) SETTINGS max_execution_time = 0.02",
		"time in binding":   "SELECT " + joined(5000, "arraySum(range(1000000 + %[1]d))", ", ") + " SETTINGS max_execution_time = 0.02",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := ask(t.Context(), db, query); !errors.Is(err, mergetree.ErrLimit) {
				t.Errorf("got %.300v, want ErrLimit", err)
			}
		})
	}
}

func TestRunawayDefinitionsAreRefused(t *testing.T) {
	files := fstest.MapFS{
		"metadata/default.sql":              {Data: []byte("ATTACH DATABASE default ENGINE = Ordinary")},
		"data/default/t/format_version.txt": {Data: []byte("1")},
	}
	define := func(name, definition string) {
		files["metadata/default/"+name+".sql"] = &fstest.MapFile{Data: []byte("ATTACH " + definition)}
	}
	for i := range 1001 {
		define(fmt.Sprint("v", i), fmt.Sprintf("VIEW v%d (x UInt8) AS SELECT x FROM default.v%d", i, i+1))
	}
	define("ring", "VIEW ring (x UInt8) AS SELECT x FROM default.ring")
	define("target", "MATERIALIZED VIEW target TO default.target (x UInt8) AS SELECT 1 AS x")
	define("t", "TABLE t (x UInt8, a UInt8 ALIAS b, b UInt8 ALIAS a, deep "+nest(900, "Array(", "Int8", ")")+") ENGINE = MergeTree ORDER BY x")
	db := open(t, mergetree.Config{FS: files})
	expect(t, db, "SELECT count(deep) FROM t", "0")
	for _, query := range []string{"SELECT x FROM v0", "SELECT x FROM ring", "SELECT x FROM target", "SELECT a FROM t"} {
		if _, err := ask(t.Context(), db, query); !errors.Is(err, mergetree.ErrLimit) && !errors.Is(err, mergetree.ErrCorrupt) {
			t.Errorf("%s: got %.300v, want ErrLimit or ErrCorrupt", query, err)
		}
	}
}

// A longQuery has n of something, and the same answer for any n above 200.
type longQuery struct {
	name, want string
	text       func(n int) string
}

var longQueries = []longQuery{
	{"in", "200", func(n int) string { return "SELECT count() FROM wide WHERE id IN (" + joined(n, "%[1]d", ",") + ")" }},
	{"in strings", "200", func(n int) string {
		return "SELECT count() FROM wide WHERE name IN (" + joined(n, "'name%[1]d'", ",") + ")"
	}},
	{"in tuples", "200", func(n int) string {
		return "SELECT count() FROM wide WHERE (id, id + 1) IN (" + joined(n, "(%d,%d)", ",") + ")"
	}},
	{"or", "200", func(n int) string { return "SELECT count() FROM wide WHERE " + joined(n, "id = %[1]d", " OR ") }},
	{"and", "200", func(n int) string { return "SELECT count() FROM wide WHERE " + joined(n, "id != %[1]d + 200", " AND ") }},
	{"case", "20100", func(n int) string {
		return "SELECT sum(CASE " + joined(n, "WHEN id = %d THEN %d", " ") + " END) * 1 FROM wide"
	}},
	{"columns", "1", func(n int) string {
		return "SELECT 1, " + joined(n, "id + %[1]d", ",") + " FROM wide WHERE id = 1 ORDER BY name"
	}},
	{"aliases", "1", func(n int) string {
		return "SELECT * FROM (SELECT " + joined(n, "id + %[1]d AS c%[1]d", ",") + " FROM wide) WHERE c0 = 1 ORDER BY c1"
	}},
	{"aggregates", "19900", func(n int) string { return "SELECT " + joined(n, "max(id + %[1]d) * 100", ",") + " FROM wide" }},
	{"union", "0", func(n int) string {
		return "SELECT min(x) FROM (" + joined(n, "SELECT %[1]d AS x", " UNION ALL ") + ")"
	}},
}

func TestLongQueriesAreOrdinary(t *testing.T) {
	db := openParts(t)
	for _, q := range longQueries {
		got, err := ask(t.Context(), db, q.text(1500))
		if first, _, _ := strings.Cut(got, " "); err != nil || first != q.want {
			t.Errorf("%s: got %.40q, %.300v; want %s", q.name, got, err, q.want)
		}
	}
	args := make([]any, 100_000)
	for i := range args {
		args[i] = 2 * i
	}
	got, err := ask(t.Context(), db, "SELECT count() FROM wide WHERE id IN (?"+strings.Repeat(",?", len(args)-1)+")", args...)
	if err != nil || got != "100" {
		t.Errorf("got %s, %.300v; want 100", got, err)
	}
}

// The time for each item should not grow with their number.
func BenchmarkLongQueries(b *testing.B) {
	db := openParts(b)
	for _, q := range longQueries {
		for _, n := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(q.name, "/", n), func(b *testing.B) {
				query := q.text(n)
				for b.Loop() {
					if _, err := ask(b.Context(), db, query); err != nil {
						b.Fatalf("%.300v", err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/item")
			})
		}
	}
}
