package pattern

import (
	"slices"
	"testing"
	"unicode"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// Among many rows only candidates are lowered, and those must include every letter that lowering would change.
func TestAnyCaseAmongManyRows(t *testing.T) {
	var rows []string
	for _, letters := range unicode.CaseRanges {
		for r := rune(letters.Lo); r <= rune(letters.Hi); r++ {
			rows = append(rows, "-"+string(r)+"я", "")
		}
	}
	column := vector.OfStrings(rows...)
	lowered := UnicodeCase.Lower(nil, column)
	got, want := make([]uint8, len(rows)), make([]uint8, len(rows))
	for row := 0; row < len(rows); row += 2 {
		text := lowered.At(row)[1:]
		for i, set := range spellings(text) {
			if !set.Has(rows[row][1+i]) {
				t.Fatalf("%q is no spelling of %q", rows[row][1:], text)
			}
		}
		if row%50 == 0 {
			p := Plain{Text: text, Case: UnicodeCase}
			p.Mark(nil, got, column)
			if p.markAll(nil, want, column); !slices.Equal(got, want) || got[row] != 1 {
				t.Fatalf("%q is found in other rows", text)
			}
		}
	}
}
