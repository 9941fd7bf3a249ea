package format_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// Pretty.txt and PrettyCompact.txt are what ClickHouse writes for the lines of pretty.sql.
func TestTablesAreClickHouses(t *testing.T) {
	queries, err := os.ReadFile("testdata/pretty.sql")
	if err != nil {
		t.Fatal(err)
	}
	db := sqltest.Open(t, "")
	for _, name := range []string{"Pretty", "PrettyCompact"} {
		want, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for query := range strings.Lines(string(queries)) {
			got, _, err := db.Run(query, name)
			if err != nil || !strings.HasPrefix(string(want), string(got)) {
				t.Fatalf("%s, %s: %v\ngot:\n%s\nwant:\n%s", name, query, err, got, want[:min(len(want), len(got))])
			}
			want = want[len(got):]
		}
		if len(want) > 0 {
			t.Errorf("%s lacks:\n%s", name, want)
		}
	}
}

func TestLongTableEndsWithItsCount(t *testing.T) {
	got, _, err := sqltest.Open(t, "").Run("SELECT number FROM numbers(1001)", "PrettyCompact")
	if want := "1001. │   1000 │\n      └─number─┘\nShowed 1000 out of 1001 rows.\n"; err != nil || !strings.HasSuffix(string(got), want) {
		t.Errorf("got %v, and the end %s", err, got[max(len(got)-100, 0):])
	}
}

func TestSpreadsheetKeepsTextAsText(t *testing.T) {
	got, _, err := sqltest.Open(t, "").Run(`SELECT '=1+1' AS "@a", -1 AS b, NULL AS c, ('"=', ' +x', '\\N') AS d, '' AS e`, "SpreadsheetCSV")
	want := "\ufeff" + `"'@a","b","c","d.1","d.2","d.3","e"` + "\n" + `"'=1+1",-1,,"""=","' +x","\N",""` + "\n"
	if err != nil || string(got) != want {
		t.Errorf("got %v\n%s\nwant:\n%s", err, got, want)
	}
}
