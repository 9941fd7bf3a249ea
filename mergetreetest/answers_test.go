package mergetreetest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/golden"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/mergetreetest"
)

// The answers are those that ClickHouse gave after it ran the same scripts.
func TestScriptsGiveWhatClickHouseGives(t *testing.T) {
	for _, name := range []string{"types", "keys", "engines"} {
		for layout, threshold := range map[string]string{"Compact": "1000000", "Wide": "0"} {
			t.Run(name+"/"+layout, func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile("testdata/" + name + ".sql")
				if err != nil {
					t.Fatal(err)
				}
				answers, err := golden.Read("testdata/" + name + ".answers")
				if err != nil {
					t.Fatal(err)
				}
				script := strings.ReplaceAll(string(text), "wide_part = 1000000", "wide_part = "+threshold)
				db := sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, script)))
				if db.Text("SELECT count() FROM system.parts WHERE part_type = '"+layout+"'") == "0" {
					t.Errorf("no part is %s", layout)
				}
				answers.Check(t, func(query string) ([]byte, error) {
					out, _, err := db.Run(query, "TSVWithNamesAndTypes")
					return out, err
				})
			})
		}
	}
}

func TestIndexesPruneAsClickHousesOwnDo(t *testing.T) {
	script, err := os.ReadFile("testdata/keys.sql")
	if err != nil {
		t.Fatal(err)
	}
	answers, err := golden.Read("testdata/keys.answers")
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, string(script)))), sqltest.Open(t, answers.Fixture)
	for _, c := range answers.Cases {
		if got, want := ours.Stats(c.Query).RowsRead, theirs.Stats(c.Query).RowsRead; got != want {
			t.Errorf("%s read %d rows, and %d of ClickHouse's parts", c.Query, got, want)
		}
	}
}
