package scan_test

import (
	"database/sql"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

type keptRow struct {
	id, parsed                 int
	text, again, digits, plain string
	maybe                      sql.NullString
}

func insertedRow(id int) keptRow {
	row := keptRow{id: id, parsed: id, text: strconv.Itoa(id) + strings.Repeat("-", id%200), digits: fmt.Sprintf("%040d", id), plain: "p"}
	switch {
	case id%11 == 0:
		row.text = ""
	case id == 500:
		row.text = "500" + strings.Repeat("-", 20000)
	}
	if id%100 == 0 {
		row.plain = strings.Repeat("p", 3000)
	}
	row.again, row.maybe = row.text, sql.NullString{String: strings.Repeat("m", id%90), Valid: id%90 != 0}
	return row
}

func TestKeptStringsOutliveTheirQuery(t *testing.T) {
	db, err := sql.Open("mergetree", fixture.Dir(t, "testdata/kept.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var kept []keptRow
	for source, count := range map[string]int{"sized": 1000, "inline": 1000, "sized WHERE id != 450": 999, "inline WHERE id >= 50": 950} {
		rows, err := db.Query("SELECT id, toUInt16(digits), text, text, digits, plain, maybe FROM " + source)
		if err != nil {
			t.Fatal(err)
		}
		for ; rows.Next(); count-- {
			var r keptRow
			if err := rows.Scan(&r.id, &r.parsed, &r.text, &r.again, &r.digits, &r.plain, &r.maybe); err != nil {
				t.Fatal(err)
			}
			kept = append(kept, r)
		}
		if err := rows.Err(); err != nil || count != 0 {
			t.Fatalf("%s: %d rows are missing, %v", source, count, err)
		}
		runtime.GC()
	}
	for _, got := range kept {
		if want := insertedRow(got.id); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
