package pattern

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/vector"
)

func TestFirstMatchesAgreeWithMatcher(t *testing.T) {
	r, settled := rand.New(rand.NewPCG(7, 8)), 0
	for range 1000 {
		expr := []string{"^", "ab", "(/)", "(b)?"}[r.IntN(4)] + randomText(r, "a", "/", "b?", "(?:ab)?", "([^/]+)/", "(a*)", ".*$", "$", "(é){0}", "(?:ababababa)?")
		re, err := Compile(expr)
		if err != nil {
			t.Fatal(err)
		}
		column, m := vector.OfStrings(), re.Matcher()
		for range 20 {
			column.AddString(randomText(r, "a", "ab", "/", "é", "abababab"))
		}
		matches := re.FirstMatches(nil, column)
		for row := range column.Len() {
			found := m.Find(column.At(row), 0)
			if found != (matches.Found[row] != 0) {
				t.Fatalf("%q in %q: found is %v", expr, column.At(row), !found)
			}
			settled += flag(found && re.program.sweeps())
			for group := range re.Groups + 1 {
				if start, end := matches.Bounds(group, row); found && !bytes.Equal(column.Data[start:end], m.Group(group)) || !found && start != end {
					t.Fatalf("%q in %q: group %d is %q", expr, column.At(row), group, column.Data[start:end])
				}
			}
		}
	}
	if settled < 500 {
		t.Errorf("only %d matches were swept", settled)
	}
}
