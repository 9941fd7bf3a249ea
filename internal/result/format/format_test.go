package format_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// Each testdata/NAME.txt is what ClickHouse writes for testdata/query.txt with FORMAT NAME.
func TestBytesAreClickHouses(t *testing.T) {
	query, err := os.ReadFile("testdata/query.txt")
	if err != nil {
		t.Fatal(err)
	}
	db := sqltest.Open(t, "")
	db.Text("SET output_format_write_statistics = 0")
	for name := range strings.FieldsSeq("TSVWithNamesAndTypes TSVRawWithNames CSVWithNamesAndTypes JSONEachRow JSONCompactEachRowWithNames Values Vertical Null " +
		"JSON JSONCompact SQLInsert Markdown RowBinaryWithNamesAndTypes Native") {
		want, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := db.Run(string(query), name); err != nil || string(got) != string(want) {
			t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", name, err, got, want)
		}
	}
}

// testdata/cases.txt has a format and a query on a line, then ClickHouse's bytes as a quoted string on the next.
func TestSummariesAndOptionsAreClickHouses(t *testing.T) {
	cases, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	db := sqltest.Open(t, "")
	db.Text("SET output_format_write_statistics = 0")
	for pair := range slices.Chunk(strings.Split(strings.TrimSpace(string(cases)), "\n"), 2) {
		name, query, _ := strings.Cut(pair[0], " ")
		want, err := strconv.Unquote(pair[1])
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := db.Run(query, name); err != nil || string(got) != want {
			t.Errorf("%s: %v\n got %q\nwant %q", pair[0], err, got, want)
		}
	}
}

// ClickHouse writes a broken document for the first, and a name that ends its quotes for the second.
func TestWhereClickHouseIsWrong(t *testing.T) {
	db := sqltest.Open(t, "")
	got, _, err := db.Run("SELECT number FROM numbers(0) GROUP BY number WITH TOTALS", "JSONCompact")
	var document struct {
		Totals     []int
		Statistics struct{ Elapsed float64 }
	}
	if err := errors.Join(err, json.Unmarshal(got, &document)); err != nil || !slices.Equal(document.Totals, []int{0}) {
		t.Errorf("got %s, %v", got, err)
	}
	got, _, err = db.Run(`SELECT 1 AS "a`+"`"+`b\\"`, "SQLInsert")
	if want := "INSERT INTO table (`a``b\\\\`) VALUES (1);\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestMarkdownKeepsTextInItsCell(t *testing.T) {
	db := sqltest.Open(t, "")
	for value, want := range map[string]string{
		`'a|b\\|c\nd'`:              `a\|b\\\|c\nd`,
		`'<img src=x> &lt;'`:        `\<img src=x> \&lt;`,
		"'![a](b) *c* `d` ~e~ $f$'": "![a]\\(b) \\*c\\* \\`d\\` \\~e\\~ \\$f\\$",
		`'_a_ user_id __b'`:         `\_a\_ user_id \_\_b`,
		`toNullable('|')`:           `\|`,
		`map('|', ['<b>'])`:         `{'\|':['\<b>']}`,
	} {
		got, _, err := db.Run("SELECT "+value+` AS "x|y"`, "Markdown")
		if want := "| x\\|y |\n|:-|\n| " + want + " |\n"; err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", value, got, err, want)
		}
	}
}

func TestSettingsChangeTheBytes(t *testing.T) {
	const query = `SELECT (1, 'a') AS "t/", NULL AS n, 5::UInt64 AS u SETTINGS format_csv_delimiter = ';', format_csv_null_representation = '',
		output_format_csv_crlf_end_of_line = 1, output_format_json_quote_64bit_integers = 1, output_format_json_escape_forward_slashes = 0`
	for name, want := range map[string]string{
		"CSVWithNames": "\"t/.1\";\"t/.2\";\"n\";\"u\"\r\n1;\"a\";;5\r\n",
		"JSONEachRow":  `{"t/":[1,"a"],"n":null,"u":"5"}` + "\n",
	} {
		if got, _, err := sqltest.Open(t, "").Run(query, name); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, want)
		}
	}
}

func TestUnknownFormatSuggestsOne(t *testing.T) {
	_, err := format.New("Vertikal", io.Discard, nil, nil, text.In(calendar.UTC))
	if !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), "Vertical") {
		t.Errorf("got %v", err)
	}
}
