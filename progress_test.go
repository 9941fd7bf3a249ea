package mergetree_test

import (
	"database/sql"
	"testing"

	"github.com/mergetree/mergetree"
)

func TestProgressReachesItsTotal(t *testing.T) {
	db, err := sql.Open("mergetree", "testdata/shop")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for query, rows := range map[string]int64{
		"SELECT sum(total) FROM orders WHERE quantity > 1":                      2000,
		"SELECT sum(total) FROM orders WHERE user_id IN (SELECT id FROM users)": 2200,
		"CHECK TABLE orders": 2000,
	} {
		var last mergetree.Progress
		_, err := db.ExecContext(mergetree.WithProgress(t.Context(), func(p mergetree.Progress) { last = p }), query)
		if err != nil || last.Rows != rows || last.TotalRows != rows || last.Bytes == 0 {
			t.Errorf("%s: got %+v, %v; want %d rows", query, last, err, rows)
		}
	}
}
