package scan_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestJoinKeysReachTheScan(t *testing.T) {
	db := open(t)
	const keys = " AS l JOIN (SELECT toInt64(arrayJoin([70, 1500])) AS id) AS r ON l.id = r.id"
	for from, granules := range map[string]int64{
		"wide": 2,
		"(SELECT toNullable(id) AS id FROM wide)":                                                   2,
		"(SELECT id, max(mark) FROM wide GROUP BY id)":                                              2,
		"(SELECT DISTINCT id FROM wide)":                                                            2,
		"(SELECT id FROM (SELECT id, count() OVER (PARTITION BY id) AS n FROM wide) WHERE n = 1)":   2,
		"(SELECT id FROM wide WHERE mark = 1 UNION ALL SELECT id FROM wide WHERE mark != 1)":        4,
		"(SELECT a.id AS id FROM wide AS a LEFT JOIN wide AS b ON a.id = b.id)":                     4,
		"(SELECT id FROM (SELECT id, count() OVER (PARTITION BY mark) AS n FROM wide) WHERE n > 0)": 32,
		"(SELECT id FROM wide ORDER BY id LIMIT 2048)":                                              32,
	} {
		sql := "SELECT sum(l.id) FROM " + from + keys
		out, figures, err := db.Run(sql, "TSV")
		if err != nil || string(out) != "1570\n" || figures.RowsRead != granules*granuleRows {
			t.Errorf("%s gave %q from %d rows (%v), want 1570 from %d granules", sql, out, figures.RowsRead, err, granules)
		}
	}
}

func TestJoinKeysSpareOtherColumns(t *testing.T) {
	db := open(t)
	want := db.Stats("SELECT body FROM wide WHERE mark = 1").BytesRead
	const sql = "SELECT body FROM wide JOIN (SELECT materialize(1) AS mark) AS r USING (mark)"
	if got := db.Stats(sql).BytesRead; got != want {
		t.Errorf("read %d bytes, want %d", got, want)
	}
	if got := db.Stats(sql + " SETTINGS enable_join_runtime_filters = 0").BytesRead; got <= want {
		t.Errorf("without the filter, read only %d bytes", got)
	}
}

// randomRelation returns a query of the columns k and v, made of the operators that key filters pass through or stop at.
func randomRelation(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if depth == 0 {
		return fmt.Sprintf("(SELECT %s AS k, %s AS v FROM wide WHERE id %% %d = 0 AND id < %d)",
			pick("id", "id", "toInt64(id)", "nullIf(id, 6)", "mark"), pick("id", "mark", "id % 7"), 1+random.IntN(6), 5+random.IntN(150))
	}
	input := randomRelation(random, depth-1)
	switch random.IntN(9) {
	case 0:
		return "(SELECT k, max(v) AS v FROM " + input + " GROUP BY k)"
	case 1:
		return "(SELECT k, count() OVER (PARTITION BY " + pick("k", "v") + ") AS v FROM " + input + ")"
	case 2:
		return "(SELECT k, v FROM " + input + " ORDER BY v, k LIMIT " + pick("9", "1 BY v", "1 BY k") + ")"
	case 3:
		return "(SELECT k, v FROM " + input + pick(" UNION ALL", " EXCEPT", " INTERSECT") + " SELECT k, v FROM " + randomRelation(random, 0) + ")"
	}
	kind := pick("INNER", "LEFT", "RIGHT", "FULL", "ANY INNER", "ANY LEFT", "ANY RIGHT", "SEMI LEFT", "SEMI RIGHT", "ANTI LEFT", "ANTI RIGHT")
	return fmt.Sprintf("(SELECT %s AS k, %s AS v FROM %s AS a %s JOIN %s AS b ON %s)", pick("a.k", "b.k", "a.v", "b.v"), pick("a.v", "b.v"),
		input, kind, randomRelation(random, 0), pick("a.k = b.k", "a.k = b.k", "a.k <=> b.k", "a.k = b.k AND a.v <= b.v"))
}

func TestKeyFiltersChangeNoResult(t *testing.T) {
	db := open(t)
	db.Text("SET query_plan_optimize_join_order = 0")
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		sql := fmt.Sprintf("SELECT l.k, l.v FROM %s AS l JOIN %s AS r ON l.k %s r.k ORDER BY ALL SETTINGS join_use_nulls = %d, enable_join_runtime_filters = ",
			randomRelation(random, 1+int(seed%2)), randomRelation(random, 0), []string{"=", "=", "<=>"}[seed%3], random.IntN(2))
		if got, want := db.Text(sql+"1"), db.Text(sql+"0"); got != want {
			t.Fatalf("seed %d: %s1 gave\n%s\nwant\n%s", seed, sql, got, want)
		}
	}
}
