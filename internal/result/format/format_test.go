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

func TestUnknownFormatSuggestsOne(t *testing.T) {
	_, err := format.New("Vertikal", io.Discard, nil, nil, calendar.UTC)
	if !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), "Vertical") {
		t.Errorf("got %v", err)
	}
}
