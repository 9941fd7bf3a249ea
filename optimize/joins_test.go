package optimize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/joingraph"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/mergetreetest"
	"github.com/mergetree/mergetree/optimize"
)

var graphs = flag.Uint64("graphs", 60, "how many random join graphs to try")

func openGraphTables(t testing.TB) *sqltest.DB {
	return sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, joingraph.Script())))
}

func TestJoinGraphsHaveOneAnswer(t *testing.T) {
	db, switches := openGraphTables(t), optimize.Switches()
	var allOff []string
	for _, name := range switches {
		allOff = append(allOff, name+" = 0")
	}
	for seed := range *graphs {
		query, random := joingraph.New(seed), rand.New(rand.NewPCG(seed, 1))
		want := db.Text(query.Written(allOff...))
		forms := []string{
			query.Written(), query.Shuffled(random), query.Shuffled(random),
			query.Written("max_bytes_before_external_join = 1"), query.Written("max_threads = 1"),
		}
		for i := int(seed) % 4; i < len(allOff); i += 4 {
			forms = append(forms, query.Written(allOff[i]))
		}
		for _, form := range forms {
			if got := db.Text(form); got != want {
				t.Fatalf("seed %d: %s\ngot %q, want %q\n%s", seed, form, got, want, db.Text("EXPLAIN "+form))
			}
		}
	}
}

func TestJoinPlans(t *testing.T) {
	db := openGraphTables(t)
	const shared = "WITH g AS (SELECT k4, sum(v) AS total FROM t0 GROUP BY k4) "
	for query, want := range map[string]string{
		"SELECT count() FROM t4, t0 WHERE t0.k4 = t4.id":                                                                   `Probe: Scan default.t0`,
		"SELECT count() FROM t4 LEFT JOIN t0 ON t0.k4 = t4.id":                                                             `Right join`,
		"SELECT count() FROM t4 ANY LEFT JOIN t0 ON t0.k4 = t4.id WHERE t0.v + 1 > 0":                                      `Left any join`,
		"SELECT count() FROM t0 LEFT JOIN t4 ON t0.k4 = t4.id WHERE t4.v > 5":                                              `Inner join`,
		"SELECT count() FROM t0 LEFT JOIN t4 ON t0.k4 = t4.id WHERE t4.v < 5":                                              `Left join`,
		"SELECT count() FROM t4 WHERE NOT EXISTS (SELECT 1 FROM t0 WHERE t0.k4 = t4.id)":                                   `Right anti join`,
		"SELECT count() FROM t0, t3 WHERE t0.k3 = t3.id AND t3.v = 1 OR t0.k3 = t3.id AND t3.v = 2":                        `join on k3 = id`,
		"SELECT count() FROM t0, t3 WHERE t0.k3 = t3.id AND (t0.v = 1 AND t3.v = 2 OR t0.v = 3 AND t3.v = 4)":              `: \(v = 1\) OR \(v = 3\)`,
		"SELECT count() FROM t0, t1, t2 WHERE t0.id = t1.id AND t1.id = t2.id AND t2.id = 7":                               `(?s)(id = 7.*){3}`,
		shared + "SELECT count() FROM g AS a, g AS b WHERE a.total < b.total":                                              `Table g: `,
		"SELECT count() FROM t4 WHERE id IN (SELECT number * 2 FROM numbers(3000000))":                                     `Right semi join`,
		"SELECT t4.s, sum(a.v) FROM (SELECT * FROM t0 UNION ALL SELECT * FROM t0) AS a JOIN t4 ON a.k4 = t4.id GROUP BY 1": `(?s)join.*Aggregate sum\(v\) by k4`,
		"ANALYZE SELECT count() FROM t0 JOIN t5 ON t0.k5 = t5.id":                                                          `Scan default.t5 \(estimated rows 5, rows 5, [0-9.]+ ms\)`,
	} {
		if plan := db.Text("EXPLAIN " + query); !regexp.MustCompile(want).MatchString(plan) {
			t.Errorf("%s: nothing matches %s:\n%s", query, want, plan)
		}
	}
}

func TestLargeSetsAnswerAsSmallOnes(t *testing.T) {
	db := openGraphTables(t)
	for _, condition := range []string{
		"k1 IN {set}", "k1 NOT IN {set}", "id NOT IN {set} AND v > 3", "id + 1 IN {set} AND v > 3", "v = 1 OR k1 NOT IN {set}",
		"(k1, s) IN (SELECT toUInt32(number * 3), 'a' FROM numbers(1100000))",
	} {
		query := "SELECT count(), sum(id) FROM t0 WHERE " + strings.ReplaceAll(condition, "{set}", "(SELECT toUInt32(number * 3) FROM numbers(1100000))")
		if got, want := db.Text(query), db.Text(query+" SETTINGS optimize_large_sets_to_joins = 0"); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

// BenchmarkPlanning times EXPLAIN, which includes parsing, binding and printing.
func BenchmarkPlanning(b *testing.B) {
	db := openGraphTables(b)
	for _, tables := range []int{6, 12, 20} {
		for _, shape := range []string{"chain", "star", "clique"} {
			from, where := "t0 AS a0", "a0.v < 50"
			for i := 1; i < tables; i++ {
				key := map[string]string{"chain": fmt.Sprintf("a%d.k%d", i-1, i%6), "star": fmt.Sprintf("a0.k%d + %d", i%6, i), "clique": "a0.id"}[shape]
				from, where = from+fmt.Sprintf(", t%d AS a%d", i%6, i), where+fmt.Sprintf(" AND %s = a%d.id", key, i)
			}
			b.Run(fmt.Sprint(shape, " of ", tables), func(b *testing.B) {
				for b.Loop() {
					db.Text("EXPLAIN SELECT count() FROM " + from + " WHERE " + where)
				}
			})
		}
	}
}
