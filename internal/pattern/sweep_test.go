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
		expr := "^" + randomText(r, "a", "/", "b?", "(?:ab)?", "([^/]+)/", "(a*)", ".*$", "$", "(é){0}", "(?:ababababa)?")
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
			if sweep.Unsettled[row] != 0 {
				continue
			}
			settled++
			found := m.Find(column.At(row), 0)
			for group := range re.Groups + 1 {
				if got := column.Data[sweep.Bounds[2*group][row]:sweep.Bounds[2*group+1][row]]; !found || !bytes.Equal(got, m.Group(group)) {
					t.Fatalf("%q in %q: group %d is %q", expr, column.At(row), group, got)
				}
			}
		}
	}
	if settled < 500 {
		t.Errorf("only %d rows were settled", settled)
	}
}
