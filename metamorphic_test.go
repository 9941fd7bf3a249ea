package mergetree_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/optimize"
)

// optimizations are the settings that must change only the work, never the answer.
var optimizations = append(optimize.Switches(),
	"move_all_conditions_to_prewhere", "use_partition_pruning", "use_primary_key",
	"use_query_condition_cache", "optimize_trivial_count_query", "use_top_k_dynamic_filtering",
)

// An orderQueries writes random queries, each with one right answer, on the shop's orders.
type orderQueries struct {
	*rand.Rand
	db *sqltest.DB
}

func (g orderQueries) choose(choices ...string) string { return choices[g.IntN(len(choices))] }

// condition takes its constants from the data, so that they fall on the edges of granules too.
func (g orderQueries) condition(depth int) string {
	if depth > 0 {
		return fmt.Sprintf(g.choose("(%s AND %s)", "(%s AND %s)", "(%s OR %s)", "(%s AND NOT (%s))"), g.condition(depth-1), g.condition(g.IntN(depth)))
	}
	if g.IntN(6) == 0 {
		return g.choose("rating IS NULL", "channel LIKE '%p%'", "toString(payment_id) LIKE '%ab%'", "notEmpty(channel)")
	}
	subject := g.choose("id", "ordered_at", "toDate(ordered_at)", "toYYYYMM(ordered_at)", "status", "payment_id", "user_id", "total", "discount_percent", "channel")
	value := func() string {
		return "'" + g.db.Text(fmt.Sprintf("SELECT %s FROM orders WHERE id = %d", subject, 10001+g.IntN(2000))) + "'"
	}
	if g.IntN(5) == 0 {
		return fmt.Sprintf("%s IN (%s, %s)", subject, value(), value())
	}
	return subject + g.choose(" = ", " = ", " != ", " < ", " <= ", " > ", " >= ") + value()
}

func (g orderQueries) query() string {
	where := " WHERE " + g.condition(g.IntN(3))
	if g.IntN(8) == 0 {
		where = ""
	}
	return fmt.Sprintf(g.choose(
		"SELECT count() FROM orders%s",
		"SELECT min(ordered_at), max(ordered_at) FROM orders%s",
		"SELECT count(), sum(total), count(rating), uniqExact(user_id) FROM orders%s",
		"SELECT channel, status, sum(quantity), max(toString(payment_id)) FROM orders%s GROUP BY ALL ORDER BY ALL",
		"SELECT * FROM orders%s ORDER BY ordered_at, id LIMIT 20",
		"SELECT id, channel, rating FROM orders%s ORDER BY ordered_at DESC, id DESC LIMIT 5",
		"SELECT id, total FROM orders%s ORDER BY id DESC LIMIT 7",
		"SELECT * FROM orders%s ORDER BY total DESC, id LIMIT 10",
		"SELECT email, count() FROM (SELECT user_id FROM orders%s) AS o JOIN users ON users.id = user_id GROUP BY email ORDER BY email",
	), where)
}

func switchAll(db *sqltest.DB, position int) {
	for _, name := range optimizations {
		db.Text(fmt.Sprintf("SET %s = %d", name, position))
	}
}

func TestOptimizationsKeepAnswers(t *testing.T) {
	plain, tuned := sqltest.Open(t, "testdata/shop"), sqltest.Open(t, "testdata/shop")
	switchAll(plain, 0)
	switchAll(tuned, 1)
	plain.Text("SET max_threads = 1")

	g := orderQueries{rand.New(rand.NewPCG(1, 2)), sqltest.Open(t, "testdata/shop")}
	pruned := 0
	for range 60 {
		query := g.query()
		want := plain.Text(query)
		check := func(db *sqltest.DB, clause, label string) {
			if got := db.Text(query + clause); got != want {
				t.Errorf("%s%s (%s):\n got %.300q\nwant %.300q", query, clause, label, got, want)
			}
		}
		for _, name := range optimizations {
			check(plain, " SETTINGS "+name+" = 1", "the others off")
			check(tuned, " SETTINGS "+name+" = 0", "the others on")
		}
		for _, threads := range []string{"1", "2", "7"} {
			check(tuned, " SETTINGS merge_tree_min_rows_for_concurrent_read = 1, max_threads = "+threads, "all on")
		}
		simd.EachLevel(func(level simd.Level) { check(plain, "", fmt.Sprint("SIMD level ", level)) })
		if got := tuned.Text(strings.Replace(query, " WHERE ", " PREWHERE ", 1)); got != want {
			t.Errorf("%s (as PREWHERE):\n got %.300q\nwant %.300q", query, got, want)
		}
		if tuned.Stats(query).RowsRead < plain.Stats(query).RowsRead {
			pruned++
		}
	}
	if pruned < 20 {
		t.Errorf("the optimizations saved rows in only %d queries", pruned)
	}
}
