package pattern

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/vector"
)

func TestSweepAgreesWithMatcher(t *testing.T) {
	r, settled := rand.New(rand.NewPCG(7, 8)), 0
	for range 1000 {
		expr := []string{"^", "ab", "(/)"}[r.IntN(3)] + randomText(r, "a", "/", "b?", "(?:ab)?", "([^/]+)/", "(a*)", ".*$", "$", "(é){0}", "(?:ababababa)?")
		re, err := Compile(expr)
		if err != nil {
			t.Fatal(err)
		}
		column, m := vector.OfStrings(), re.Matcher()
		for range 20 {
			column.AddString(randomText(r, "a", "ab", "/", "é", "abababab"))
		}
		sweep := re.Sweep(nil, column)
		for row := 0; sweep != nil && row < column.Len(); row++ {
			found := m.Find(column.At(row), 0)
			if found && sweep.Outcomes[row] == Absent {
				t.Fatalf("%q in %q: missed", expr, column.At(row))
			}
			if sweep.Outcomes[row] != Matched {
				continue
			}
			settled++
			for group := range re.Groups + 1 {
				if got := sweep.Group(column.Data, group, row); !found || !bytes.Equal(got, m.Group(group)) {
					t.Fatalf("%q in %q: group %d is %q", expr, column.At(row), group, got)
				}
			}
		}
	}
	if settled < 500 {
		t.Errorf("only %d rows were settled", settled)
	}
}
