package unnest_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/mergetreetest"
	"github.com/mergetree/mergetree/optimize"
)

const script = `
CREATE TABLE o (id UInt8, a Nullable(Int32), b Int32) ENGINE = MergeTree ORDER BY id;
INSERT INTO o VALUES (1, 1, 10), (2, 1, 30), (3, 2, 0), (4, NULL, 20), (5, 9, 20), (6, 3, 50);
CREATE TABLE i (k Nullable(Int32), v Int32) ENGINE = MergeTree ORDER BY v;
INSERT INTO i VALUES (1, 10), (1, 20), (1, 20), (2, 5), (NULL, 40), (3, 30), (3, 60), (4, 1);`

// A correlated subquery must give each row what it gives with that row's values written into it.
func TestSubqueryIsThatOfEachRow(t *testing.T) {
	db := sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, script)))
	rows := strings.Split(db.Text("SELECT ifNull(toString(a), 'NULL'), b FROM o ORDER BY id"), "\n")
	for _, subquery := range []string{
		"(SELECT count() FROM i WHERE k = o.a)",
		"(SELECT uniqExact(v) + o.b FROM i WHERE k = o.a AND v > 5)",
		"(SELECT count() FROM i WHERE v > o.b)",
		"(SELECT count() FROM i WHERE o.a IS NULL OR k = o.a)",
		"(SELECT count() FROM i WHERE k = o.a AND v < 15 OR k = o.a AND v > 50)",
		"(SELECT count() FROM i WHERE k = o.a HAVING count() != 1)",
		"(SELECT maxOrNull(v * o.b) FROM i WHERE k <=> o.a)",
		"(SELECT o.b + 1)", "(SELECT o.b WHERE o.a > 1)",
		"(SELECT v FROM i WHERE k = o.a ORDER BY v DESC LIMIT 1)",
		"(SELECT v FROM i WHERE v < o.b ORDER BY v DESC LIMIT 1, 1)",
		"(SELECT count() FROM (SELECT DISTINCT v FROM i WHERE k = o.a))",
		"(SELECT count() FROM (SELECT v FROM i WHERE v >= o.b GROUP BY v HAVING count() = 1))",
		"(SELECT maxOrNull(n) FROM (SELECT count() AS n FROM i WHERE k = o.a UNION ALL SELECT count() FROM i WHERE v = o.b))",
		"(SELECT count() FROM (SELECT v FROM i WHERE k = o.a INTERSECT SELECT v FROM i WHERE v > o.b))",
		"(SELECT maxOrNull(r) FROM (SELECT rank() OVER (ORDER BY v) AS r FROM i WHERE k = o.a))",
		"(SELECT count() FROM i ARRAY JOIN range(o.b) AS n WHERE n < v)",
		"(SELECT count() FROM i AS x JOIN i AS y ON x.k = y.k AND y.v > o.b WHERE x.k = o.a)",
		"(SELECT sumOrNull(y.v) FROM i AS x LEFT JOIN i AS y ON x.k = y.k AND y.v > o.b)",
		"(SELECT count() FROM i AS x WHERE EXISTS (SELECT 1 FROM i AS y WHERE y.k = x.k AND y.v > o.b))",
		"(SELECT count() FROM i AS x WHERE x.k = o.a AND x.v > (SELECT count() FROM i AS y WHERE y.v < x.v + o.b) * 3)",
		"(SELECT count() FROM i WHERE k = o.a AND v > (SELECT min(v) + 9 FROM i))",
		"(WITH c AS (SELECT v FROM i WHERE k = o.a GROUP BY v) SELECT count() FROM c AS x, c AS y)",
		"EXISTS (SELECT * FROM i WHERE k = o.a AND v != o.b)",
		"EXISTS (SELECT count() FROM i WHERE k = o.a)",
		"EXISTS (SELECT count() FROM i WHERE k = o.a HAVING count() = 0)",
		"EXISTS (SELECT v FROM i WHERE k = o.a GROUP BY v HAVING count() > 1)",
		"EXISTS (SELECT 1 FROM i WHERE k = o.a LIMIT 1, 1)",
		"o.b IN (SELECT v FROM i WHERE k = o.a)",
		"o.a NOT IN (SELECT k FROM i WHERE v > o.b)",
		"(o.a, 20) IN (SELECT k, v FROM i WHERE v > o.b)",
	} {
		var want []string
		for _, row := range rows {
			a, b, _ := strings.Cut(row, "\t")
			want = append(want, db.Text("SELECT "+strings.NewReplacer("o.a", "CAST("+a+" AS Nullable(Int32))", "o.b", "toInt32("+b+")").Replace(subquery)))
		}
		for _, name := range append(optimize.Switches(), "salvage") {
			query := "SELECT " + subquery + " FROM o ORDER BY id SETTINGS " + name + " = 0"
			if got := strings.Split(db.Text(query), "\n"); !slices.Equal(got, want) {
				t.Errorf("%s:\n got %q\nwant %q", query, got, want)
				break
			}
		}
	}
}

func TestEmptyGroups(t *testing.T) {
	db := sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, script)))
	const query = "SELECT (SELECT count() FROM i WHERE k = a), (SELECT sum(v) + 1 FROM i WHERE k = a), " +
		"(SELECT ifNull(max(v), -1) FROM i WHERE k = a), (SELECT v FROM i WHERE k = a) FROM o WHERE id = 5"
	if got, want := db.Text(query), "0\t\\N\t-1\t\\N"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, _, err := db.Run("SELECT (SELECT v FROM i WHERE k = a) FROM o", "TSV"); err == nil || !strings.Contains(err.Error(), plan.ManyRows) {
		t.Errorf("got %v for a row with several values", err)
	}
}
