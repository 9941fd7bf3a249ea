package bind_test

import (
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestExplainRunsNoSubquery(t *testing.T) {
	db := sqltest.Open(t, "../../../testdata/shop")
	const fails = "(SELECT throwIf(id > 0) FROM users)"
	for _, query := range []string{
		"SELECT " + fails + " + 1", "SELECT id FROM orders WHERE id IN " + fails, "SELECT EXISTS (SELECT 1 FROM users WHERE throwIf(id > 0))",
		"WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT throwIf(n) FROM r) SELECT * FROM r",
	} {
		if figures := db.Stats("EXPLAIN " + query); figures.RowsRead > 0 {
			t.Errorf("%s: read %d rows", query, figures.RowsRead)
		}
		if _, _, err := db.Run(query, "TSV"); err == nil || !strings.Contains(err.Error(), "throwIf") {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func TestSubqueriesPrune(t *testing.T) {
	db := sqltest.Open(t, "../../../testdata/shop")
	if got := db.Text("SELECT number FROM system.numbers WHERE number IN (SELECT 7 + 1000000000000 * number FROM numbers(2))"); got != "7\n1000000000007" {
		t.Errorf("got %q", got)
	}
	if got := db.Text("SELECT number FROM system.numbers WHERE number IN (5, 100000000000) OR number BETWEEN 10 AND 11"); got != "5\n10\n11\n100000000000" {
		t.Errorf("got %q", got)
	}
	literal := db.Stats("SELECT total FROM orders WHERE user_id = 7").RowsRead
	for _, condition := range []string{"= (SELECT max(number) FROM numbers(8))", "IN (SELECT number + 7 FROM numbers(1))"} {
		if got := db.Stats("SELECT total FROM orders WHERE user_id " + condition).RowsRead; got != literal {
			t.Errorf("%s: read %d rows, and %d with a literal", condition, got, literal)
		}
	}
}
