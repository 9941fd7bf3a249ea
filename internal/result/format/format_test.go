package format_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
	for name := range strings.FieldsSeq("TSVWithNamesAndTypes TSVRawWithNames CSVWithNamesAndTypes JSONEachRow JSONCompactEachRowWithNames Values Vertical Null") {
		want, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := db.Run(string(query), name); err != nil || string(got) != string(want) {
			t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", name, err, got, want)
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
