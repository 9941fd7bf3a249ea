package optimize_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

const events = "testdata/events.zip"

var byteCounts = regexp.MustCompile(`, reads \d+ bytes`)

// conditions returns the lines of EXPLAIN that say where each condition is tested.
func conditions(db *sqltest.DB, query string) string {
	var lines []string
	for line := range strings.Lines(db.Text("EXPLAIN " + query)) {
		line = byteCounts.ReplaceAllString(strings.TrimSpace(line), "")
		if strings.Contains(line, "WHERE") || strings.HasPrefix(line, "Filter") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func TestPrewhereRules(t *testing.T) {
	const limited = " SETTINGS move_all_conditions_to_prewhere = 0"
	db := sqltest.Open(t, events)
	for _, c := range []struct {
		rule, query string
		want        []string
	}{
		{"viable", "SELECT body FROM wide WHERE big > 5", []string{"PREWHERE step 1: big > 5 -- viable"}},
		{"not viable with all columns", "SELECT big FROM wide WHERE big > 5", []string{"WHERE: big > 5 -- it uses all the queried columns"}},
		{"not viable on the key", "SELECT body FROM wide WHERE key > 5 AND big > 5", []string{
			"PREWHERE step 1: big > 5 -- viable", "WHERE: key > 5 -- it is on the first primary key column alone",
		}},
		{"viable on the key and more", "SELECT body FROM wide WHERE key > code", []string{"PREWHERE step 1: key > code -- viable"}},
		{"not viable on an array's element", "SELECT body FROM wide ARRAY JOIN [1, code] AS n WHERE n > 5 AND big > 5", []string{
			"Filter n > 5", "PREWHERE step 1: big > 5 -- viable",
		}},
		{"rank by size", "SELECT key FROM wide WHERE body > 'A' AND big > 5 AND flag < 1", []string{
			"PREWHERE step 1: flag < 1 -- viable", "PREWHERE step 2: big > 5 -- viable", "PREWHERE step 3: body > 'A' -- viable",
		}},
		{"good outranks size", "SELECT key FROM wide WHERE flag < 1 AND big = 3", []string{
			"PREWHERE step 1: big = 3 -- good: equal to an uncommon number", "PREWHERE step 2: flag < 1 -- viable",
		}},
		{"a small number is not good", "SELECT key FROM wide WHERE big = 2 AND flag < 1", []string{
			"PREWHERE step 1: flag < 1 -- viable", "PREWHERE step 2: big = 2 -- viable",
		}},
		{"same columns", "SELECT key FROM wide WHERE big > 1 AND flag < 1 AND big = 3", []string{
			"PREWHERE step 1: big = 3 -- good: equal to an uncommon number",
			"PREWHERE step 2: big > 1 -- same columns as step 1", "PREWHERE step 3: flag < 1 -- viable",
		}},
		{"a tenth of the bytes", "SELECT body FROM wide WHERE big > 5 AND code > 1 AND flag < 1" + limited, []string{
			"Filter big > 5", "PREWHERE step 1: flag < 1 -- viable", "PREWHERE step 2: code > 1 -- viable",
		}},
		{"the first moves whatever its size", "SELECT key FROM wide WHERE body > 'A'" + limited, []string{"PREWHERE step 1: body > 'A' -- viable"}},
		{"a quarter of the columns", "SELECT * FROM compact WHERE a > 0 AND b > 0 AND c > 0" + limited, []string{
			"Filter c > 0", "PREWHERE step 1: a > 0 -- viable", "PREWHERE step 2: b > 0 -- viable",
		}},
		{"what can fail keeps its place", "SELECT body FROM wide WHERE big > 5 AND intDiv(9, divisor) > 1 AND flag < 1", []string{
			"PREWHERE step 1: flag < 1 -- viable", "PREWHERE step 2: big > 5 -- viable",
			"PREWHERE step 3: intDiv(9, divisor) > 1 -- viable, can fail and so follows what was written before it",
		}},
		{"a stateful function", "SELECT body FROM wide WHERE flag < 1 AND rand() > 5", []string{"Filter (flag < 1) AND (rand() > 5)"}},
		{"a written PREWHERE", "SELECT body FROM wide PREWHERE big > 5 WHERE flag < 1", []string{
			"Filter flag < 1", "PREWHERE step 1: big > 5 -- written as PREWHERE",
		}},
		{"switched off", "SELECT body FROM wide WHERE big > 5 SETTINGS optimize_move_to_prewhere = 0", []string{"Filter big > 5"}},
		{"through a subquery", "SELECT * FROM (SELECT body, big + 1 AS n FROM wide) WHERE n > 5", []string{"PREWHERE step 1: (big + 1) > 5 -- viable"}},
		{"through a join, to both sides", "SELECT body, a FROM wide JOIN compact ON flag = b WHERE flag > 1", []string{
			"PREWHERE step 1: flag > 1 -- viable", "PREWHERE step 1: b > 1 -- viable",
		}},
	} {
		if got, want := conditions(db, c.query), strings.Join(c.want, "\n"); got != want {
			t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", c.rule, c.query, got, want)
		}
	}
}

func TestPrewhereReadsFewerBytes(t *testing.T) {
	db := sqltest.Open(t, events)
	const query = "SELECT body FROM wide WHERE code = 77 SETTINGS use_query_condition_cache = 0, optimize_move_to_prewhere = "
	with, without := db.Stats(query+"1").BytesRead, db.Stats(query+"0").BytesRead
	if with == 0 || with > without/4 {
		t.Errorf("%d bytes were read with PREWHERE and %d without", with, without)
	}
}

func TestGuardsKeepWorking(t *testing.T) {
	db := sqltest.Open(t, events)
	want := db.Text("SELECT countIf(divisor IN (1, 2, 3, 4)) FROM wide")
	for _, query := range []string{
		"SELECT count(body) FROM wide WHERE divisor != 0 AND intDiv(9, divisor) > 1",
		"SELECT count(body) FROM wide WHERE divisor * (big > 0) != 0 AND intDiv(9, divisor) > 1",
		"SELECT count() FROM (SELECT * FROM wide WHERE nullIf(divisor, 0) > 0) WHERE intDiv(9, divisor) > 1",
		"SELECT count() FROM wide JOIN numbers(1, 4) AS n ON divisor = n.number WHERE intDiv(9, divisor) > 1",
	} {
		if got := db.Text(query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}
