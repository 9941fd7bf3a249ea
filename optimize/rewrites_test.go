package optimize_test

import (
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestRewritesShowInThePlan(t *testing.T) {
	db := sqltest.Open(t, events)
	for query, want := range map[string]string{
		"SELECT key FROM (SELECT * FROM wide)":                               "Columns: key\n",
		"SELECT sum(length(body)), countIf(note IS NULL) FROM wide":          "Columns: body.size, note.null\n",
		"SELECT length(body), body FROM wide":                                "Columns: body\n",
		"SELECT code, code - 1, 7 FROM wide GROUP BY 1, 2, 3":                "Aggregate by code\n",
		"SELECT code - 1, count() FROM wide GROUP BY code, code - 1":         "by code\n    Scan default.wide\n",
		"SELECT toString(code) AS c FROM wide GROUP BY c":                    "Aggregate by code\n",
		"SELECT sum(code + 1), sum(code - 2) FROM wide":                      "Aggregate sum(code), count()\n",
		"SELECT sum(key + 2 * code), sum(code - key), sum(code) FROM wide":   "Aggregate sum(code), sum(key)\n",
		"SELECT concat('#', hex(code + 1)) AS c FROM wide GROUP BY c":        "Aggregate by code\n",
		"SELECT flag, uniqExact(code) FROM wide GROUP BY flag":               "Aggregate by flag, code\n",
		"SELECT flag, count(), uniqExact(code) FROM wide GROUP BY flag":      "Aggregate count() by flag, code\n",
		"SELECT flag, avg(key) FROM wide GROUP BY ROLLUP(flag, code)":        "Aggregate avgState(key) by flag, code\n",
		"SELECT code FROM wide GROUP BY code ORDER BY count() LIMIT 2, 3":    "by code, keeping 5\n",
		"SELECT a FROM wide, compact WHERE wide.key = compact.key AND b > 0": "Inner join on key = key (estimated rows 10)\n",
		"SELECT body FROM wide WHERE key = 150":                              "Index primary key: 1 of 1 parts, 1 of 10 granules\n",
	} {
		if plan := db.Text("EXPLAIN "+query) + "\n"; !strings.Contains(plan, want) {
			t.Errorf("%s: no line ends in %q:\n%s", query, want, plan)
		}
	}
}

func TestRewritesKeepAnswers(t *testing.T) { sqltest.Answers(t, "testdata/rewrites.answers") }

func TestOneSideOfAMapIsReadAlone(t *testing.T) {
	db := sqltest.Open(t, "../testdata/shop")
	for query, want := range map[string]string{
		"SELECT mapKeys(attributes) FROM products WHERE mapContains(attributes, 'a')": "Columns: attributes.keys\n",
		"SELECT mapValues(attributes) FROM products":                                  "Columns: attributes.values\n",
	} {
		if plan := db.Text("EXPLAIN "+query) + "\n"; !strings.Contains(plan, want) {
			t.Errorf("%s: no line ends in %q:\n%s", query, want, plan)
		}
	}
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/rewrites.answers")
}
