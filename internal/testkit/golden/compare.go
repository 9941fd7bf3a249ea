package golden

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Check puts every query to ask, in order, and fails the test for each wrong answer.
// ask returns the result in the format TSVWithNamesAndTypes.
func (f *File) Check(t testing.TB, ask func(query string) ([]byte, error)) {
	t.Helper()
	if len(f.Cases) == 0 {
		t.Errorf("%s has no queries", f.Path)
	}
	for _, c := range f.Cases {
		if err := c.Compare(ask(c.Query)); err != nil {
			t.Errorf("%s:%d:\n%s\n%v", f.Path, c.Line, c.Query, err)
		}
	}
}

// Compare describes the first difference between a query's outcome and the recorded answer, or
// returns nil. Where ClickHouse failed, the error must be of the same kind. Floats may differ in
// their last digits: by 1e-9 of a Float64 and 1e-5 of a Float32.
func (c *Case) Compare(output []byte, queryErr error) error {
	want := c.Answer
	switch {
	case want == nil:
		return errors.New("no answer has been recorded")
	case want.Error != "" && queryErr == nil:
		return fmt.Errorf("got %.200q, want the error %s", output, want.Error)
	case want.Error != "":
		return c.compareError(queryErr)
	case queryErr != nil:
		return fmt.Errorf("got an error: %w", queryErr)
	}
	header, rows := c.split(splitLines(output))
	wantHeader, wantRows := c.split(want.Lines)
	if !slices.Equal(header, wantHeader) {
		return fmt.Errorf("names and types differ:\n got %q\nwant %q", header, wantHeader)
	}
	if want.Digest == "" {
		return compareRows(header, rows, wantRows)
	}
	if digest := c.digest(header, rows); digest != want.Digest {
		return fmt.Errorf("digests differ:\n got %s\nwant %s\nfirst rows: %.200q", digest, want.Digest, rows[:min(3, len(rows))])
	}
	return nil
}

func compareRows(header, got, want []string) error {
	precisions := columnPrecisions(header)
	for i := range min(len(got), len(want)) {
		if what := difference(header[0], precisions, got[i], want[i]); what != "" {
			return fmt.Errorf("row %d differs in %s (got %d rows, want %d):\n got %q\nwant %q",
				i+1, what, len(got), len(want), got[i], want[i])
		}
	}
	if len(got) > len(want) {
		return fmt.Errorf("got %d rows, want %d; the first extra one is %q", len(got), len(want), got[len(want)])
	}
	if len(got) < len(want) {
		return fmt.Errorf("got %d rows, want %d; the first missing one is %q", len(got), len(want), want[len(got)])
	}
	return nil
}

// difference says where two rows differ, or is empty.
func difference(names string, precisions []precision, got, want string) string {
	if got == want {
		return ""
	}
	columns, gots, wants := strings.Split(names, "\t"), strings.Split(got, "\t"), strings.Split(want, "\t")
	if n := len(columns); len(gots) != n || len(wants) != n || len(precisions) != n {
		return "its number of columns"
	}
	for i, name := range columns {
		if !precisions[i].equal(gots[i], wants[i]) {
			return "column " + name
		}
	}
	return ""
}
