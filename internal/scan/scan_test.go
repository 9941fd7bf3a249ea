package scan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

const (
	chain       = "testdata/chain.zip"
	granuleRows = 64 // of the table wide

	readEverything = "optimize_read_in_order = 0, query_plan_optimize_lazy_materialization = 0, use_top_k_dynamic_filtering = 0, " +
		"optimize_use_implicit_projections = 0, use_query_condition_cache = 0, optimize_trivial_count_query = 0"
	smallTasks = "max_threads = 4, merge_tree_min_rows_for_concurrent_read = 1"
)

func TestAnswers(t *testing.T) {
	for _, options := range []string{"max_threads = 1", smallTasks, readEverything + ", optimize_move_to_prewhere = 0"} {
		t.Run(options, func(t *testing.T) { sqltest.Answers(t, "testdata/*.answers", "SET "+options) })
	}
}

func open(t *testing.T) *sqltest.DB {
	db := sqltest.Open(t, chain)
	db.Text("SET max_threads = 1, use_query_condition_cache = 0")
	return db
}

func TestFramesWithoutLiveRowsAreNotRead(t *testing.T) {
	db := open(t)
	bytes := func(sql string) int64 { return db.Stats(sql).BytesRead }
	// The marked rows lie in the granules 1, 10 and 23. _part_offset is read from no file.
	marks := bytes("SELECT sum(mark) FROM wide")
	bodies := bytes("SELECT body FROM wide PREWHERE intDiv(_part_offset, 64) IN (1, 10, 23)")
	if all := bytes("SELECT body FROM wide"); bodies == 0 || bodies*8 > all {
		t.Fatalf("3 of 32 granules took %d of %d bytes", bodies, all)
	}
	for sql, want := range map[string]int64{
		"SELECT body FROM wide WHERE mark = 1":                             marks + bodies,
		"SELECT count() FROM wide PREWHERE mark = 1 AND body LIKE '%no%'":  marks + bodies,
		"SELECT body, list, tag FROM wide WHERE mark = 9":                  marks,
		"SELECT body FROM wide ORDER BY mark DESC, _part_offset LIMIT 4":   marks + bodies,
		"SELECT sum(mark) FROM wide WHERE id < 100000 AND mark + mark < 9": marks,
	} {
		if got := bytes(sql); got != want {
			t.Errorf("%s read %d bytes, want %d", sql, got, want)
		}
	}
}

func TestRowsRead(t *testing.T) {
	db := open(t)
	for sql, want := range map[string]int64{
		"SELECT count() FROM wide":                                      0,
		"SELECT _part FROM wide":                                        0,
		"SELECT count() FROM wide WHERE id >= 100":                      granuleRows,
		"SELECT * FROM wide WHERE mark = 1":                             2048,
		"SELECT * FROM wide LIMIT 3":                                    granuleRows,
		"SELECT * FROM wide ORDER BY id LIMIT 3":                        granuleRows,
		"SELECT * FROM wide ORDER BY id DESC LIMIT 3":                   granuleRows,
		"SELECT * FROM wide ORDER BY id DESC LIMIT 65":                  2 * granuleRows,
		"SELECT * FROM wide ORDER BY _part_offset LIMIT 3":              granuleRows,
		"SELECT * FROM logs WHERE service = 's1' ORDER BY at LIMIT 3":   -32,
		"SELECT * FROM logs ORDER BY service DESC, at DESC LIMIT 3":     16,
		"SELECT * FROM timed ORDER BY size DESC LIMIT 3":                16 + 8,
		"SELECT * FROM timed ORDER BY took DESC LIMIT 3":                3*16 + 16 + 8,
		"SELECT min(at), max(at), max(service) FROM logs":               0,
		"SELECT min(at) FROM logs WHERE at > '2024-03-02 12:00:00'":     -432,
		"SELECT * FROM logs ORDER BY at DESC LIMIT 3":                   -432,
		"SELECT min(at), max(at) FROM logs SETTINGS " + readEverything:  1296,
		"SELECT * FROM wide ORDER BY id LIMIT 3 SETTINGS " + smallTasks: granuleRows,
	} {
		// A negative number is the most that may be read.
		if got := db.Stats(sql).RowsRead; got != want && got > -want {
			t.Errorf("%s read %d rows, want %d", sql, got, want)
		}
	}
}

func TestThresholdSparesOtherColumns(t *testing.T) {
	db := open(t)
	// With a task for each granule, the threshold is known after the first.
	db.Text("SET merge_tree_min_rows_for_concurrent_read = 1, query_plan_optimize_lazy_materialization = 0, optimize_read_in_order = 0")
	const sql = "SELECT body FROM wide ORDER BY id LIMIT 3"
	want := db.Stats("SELECT sum(id) FROM wide").BytesRead + db.Stats("SELECT body FROM wide LIMIT 1").BytesRead
	if got := db.Stats(sql).BytesRead; got != want {
		t.Errorf("read %d bytes, want %d", got, want)
	}
	if got := db.Stats(sql + " SETTINGS use_top_k_dynamic_filtering = 0").BytesRead; got <= want {
		t.Errorf("without the threshold, read only %d bytes", got)
	}
}

func TestConditionCache(t *testing.T) {
	db := sqltest.Open(t, chain)
	for _, c := range []struct {
		sql, answer string
		rows        int64
	}{
		{"SELECT sum(id) FROM wide WHERE mark = 1", "2971", 2048},
		{"SELECT max(id) FROM wide WHERE mark = 1", "1500", 3 * granuleRows},
		{"SELECT max(id) FROM wide WHERE mark = 0", "2047", 2048},
		{"SELECT max(id) FROM wide WHERE mark = 1 SETTINGS use_query_condition_cache = 0", "1500", 2048},
		{"SELECT max(id) FROM wide WHERE mark = 1 SETTINGS session_timezone = 'Asia/Tokyo'", "1500", 2048},
		{"SELECT max(id) FROM wide WHERE mark + rand() * 0 = 1", "1500", 2048},
		{"SELECT max(id) FROM wide WHERE mark + rand() * 0 = 1", "1500", 2048},
	} {
		out, figures, err := db.Run(c.sql, "TSV")
		if err != nil || string(out) != c.answer+"\n" || figures.RowsRead != c.rows {
			t.Errorf("%s gave %q from %d rows (%v), want %s from %d", c.sql, out, figures.RowsRead, err, c.answer, c.rows)
		}
	}
}

func TestConditionCacheIgnoresWhatAThresholdDrops(t *testing.T) {
	db := sqltest.Open(t, chain)
	db.Text("SET max_threads = 1, merge_tree_min_rows_for_concurrent_read = 1, optimize_read_in_order = 0")
	db.Text("SELECT id FROM wide WHERE divisor = 1 ORDER BY id LIMIT 1")
	if got := db.Text("SELECT count(), max(id) FROM wide WHERE divisor = 1"); got != "410\t2046" {
		t.Errorf("got %q", got)
	}
}

func TestReadingLessKeepsTheAnswer(t *testing.T) {
	db, random := sqltest.Open(t, chain), rand.New(rand.NewPCG(1, 2))
	db.Text("SET " + smallTasks)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	tables := []struct {
		name             string
		keys, conditions []string
	}{
		{"logs", []string{"service", "at"}, []string{"1", "service = 's0'", "service = 's1'", "service != 's1'", "note = '7'", "at > '2024-03-02 05:00:00'"}},
		{"reversed", []string{"a", "b", "f"}, []string{"1", "a = 0", "a = 1", "a = 1 AND b = -3", "b = 5", "n % 7 = 0"}},
		{"holes", []string{"k"}, []string{"1", "k > 50", "n % 2 = 0"}},
	}
	for range 100 {
		table := tables[random.IntN(len(tables))]
		var order []string
		for _, key := range table.keys[random.IntN(len(table.keys)):] {
			order = append(order, key+pick("", " DESC")+pick("", "", " NULLS FIRST"))
		}
		sql := fmt.Sprintf("SELECT * FROM %s WHERE %s AND %s ORDER BY %s, n LIMIT %d",
			table.name, pick(table.conditions...), pick(table.conditions...), strings.Join(order, ", "), 1+random.IntN(1<<random.IntN(8)))
		if got, want := db.Text(sql), db.Text(sql+" SETTINGS "+readEverything); got != want {
			t.Fatalf("%s gave\n%s\nwant\n%s", sql, got, want)
		}
	}
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/*.answers")
}
