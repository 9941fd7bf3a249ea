package reliability

import (
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// FuzzQuery takes SQL through the parser, the binder, the optimizer and the engine.
func FuzzQuery(f *testing.F) {
	for _, p := range probes {
		f.Add(strings.Replace(p.query, "TABLE", "wide", 1))
	}
	for _, query := range []string{
		"SELECT tag, sum(id), any(list) FROM compact GROUP BY ROLLUP(tag) WITH TOTALS HAVING count() > 1 ORDER BY 2 LIMIT 1 BY tag",
		"SELECT a.id, b.name FROM wide a FULL JOIN compact b ON a.id = b.maybe AND a.rare < b.step WHERE a.id IN (SELECT 3)",
		"SELECT x, pairs['k'], sum(x) OVER (PARTITION BY tag ORDER BY id ROWS 2 PRECEDING) FROM wide LEFT ARRAY JOIN list AS x",
		"WITH t AS (SELECT day, maybe FROM wide) SELECT DISTINCT * FROM t EXCEPT SELECT day + 1, NULL FROM t",
		"SELECT arrayMap(x -> x / 2, [1, NULL]), CAST((1, 'a'), 'Tuple(a Decimal(9, 2), b Dynamic)'), substring('abc', -2, 1)",
		"SELECT toStartOfMonth(day) AS m, quantiles(0.5)(id) FROM wide GROUP BY m ORDER BY m WITH FILL STEP 7",
	} {
		f.Add(query)
	}
	db := open(f, mergetree.Config{
		FS: fixture.FS(f, partsFixture), TempDir: f.TempDir(),
		MaxMemory: 64 << 20, Settings: map[string]string{"max_execution_time": "0.2"},
	})
	f.Fuzz(func(t *testing.T, query string) {
		if _, err := ask(t.Context(), db, query); err != nil && strings.HasPrefix(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
