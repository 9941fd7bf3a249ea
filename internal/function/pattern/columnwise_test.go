package pattern

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/vector"
)

func TestColumnsMatchAsRowsDo(t *testing.T) {
	r, matchedByColumn := rand.New(rand.NewPCG(7, 8)), 0
	for range 2000 {
		expr := []string{"^", "^", "ab", "(/)", "(b)?"}[r.IntN(5)] + randomText(r, "a", "/", "b?", "(?:ab)?", "([^/]+)/", "([^/b]*)", "(a*)",
			".*$", "(.+)", "$", "(é){0}", "(?:ababababa)?", "[ab]", "([a/]{2})", "[ab]{1,3}/")
		re, err := CompilerFor(r.IntN(4) > 0)(expr)
		if err != nil {
			t.Fatal(err)
		}
		column, m := vector.OfStrings(), re.Matcher()
		for range 20 {
			column.AddString(randomText(r, "a", "ab", "/", "é", "abababab", "\xff"))
		}
		matches, mask := re.FirstMatches(nil, column), make([]uint8, column.Len())
		re.Mark(nil, mask, column)
		for row := range column.Len() {
			found := m.Find(column.At(row), 0)
			if found != (matches.Found[row] != 0) || found != (mask[row] != 0) {
				t.Fatalf("%q in %q: found is %v", expr, column.At(row), !found)
			}
			matchedByColumn += flag(found && re.columnwise())
			for group := range re.Groups + 1 {
				if start, end := matches.Bounds(group, row); found && !bytes.Equal(column.Data[start:end], m.Group(group)) {
					t.Fatalf("%q in %q: group %d is %q", expr, column.At(row), group, column.Data[start:end])
				}
			}
		}
	}
	if matchedByColumn < 500 {
		t.Errorf("only %d matches were found by column", matchedByColumn)
	}
}

func randomColumn(row func(r *rand.Rand) string) *vector.Strings {
	r, column := rand.New(rand.NewPCG(3, 4)), vector.OfStrings()
	for range 8192 {
		column.AddString(row(r))
	}
	return column
}

// linearCases are everyday expressions, each with a column to search.
func linearCases() []linearCase {
	logs := randomColumn(func(r *rand.Rand) string {
		return fmt.Sprintf("2025-%02d-%02d %s worker-%d: request %x took %d ms", 1+r.IntN(12), 1+r.IntN(28),
			[]string{"INFO", "INFO", "INFO", "WARN"}[r.IntN(4)], r.IntN(300), r.Uint64(), r.IntN(5000))
	})
	mail := randomColumn(func(r *rand.Rand) string {
		return fmt.Sprintf("%x@%sfirm%d.example", r.Uint64()>>r.IntN(48), []string{"", "mail."}[r.IntN(2)], r.IntN(1000))
	})
	amounts := randomColumn(func(r *rand.Rand) string { return fmt.Sprintf("%.2f EUR", r.NormFloat64()*500) })
	return []linearCase{
		{"date", `^(\d{4})-(\d\d)-(\d\d) `, logs},
		{"fields", `^(\S+) (\w+) ([^:]+): (.*)`, logs},
		{"duration", `took (\d+) ms$`, logs},
		{"rare", `^2025-03-\d\d WARN`, logs},
		{"never", `^\[(\w+)\] (\d+) ([^:]+):`, logs},
		{"domain", `^([^@]+)@(?:mail\.)?([^.]+)`, mail},
		{"amount", `^-?(\d+)\.(\d{2}) ([A-Z]{3})$`, amounts},
		{"parameter", `id=([^&]+)`, urls()},
	}
}

type linearCase struct {
	name, expr string
	column     *vector.Strings
}

func TestEverydayExpressionsAreLinear(t *testing.T) {
	for _, c := range linearCases() {
		if re, err := CompileBytewise(c.expr); err != nil || !re.columnwise() {
			t.Errorf("%q is matched by row (%v)", c.expr, err)
		}
	}
}

func BenchmarkLinear(b *testing.B) {
	for _, c := range linearCases() {
		re, _ := CompileBytewise(c.expr)
		arena, mask := vector.NewArena(nil), make([]uint8, c.column.Len())
		run := func(way string, match func()) {
			b.Run(c.name+"/"+way, func(b *testing.B) {
				for b.Loop() {
					match()
					arena.Rewind(vector.Mark{})
				}
				reportRows(b, c.column)
			})
		}
		run("groups by column", func() { re.firstMatchesByColumn(arena, c.column) })
		run("groups by row", func() { re.firstMatchesByRow(arena, c.column) })
		run("mark", func() { re.Mark(arena, mask, c.column) })
		run("mark by row", func() {
			re.required.mark(arena, mask, c.column)
			re.unmarkByRow(arena, mask, c.column)
		})
	}
}
