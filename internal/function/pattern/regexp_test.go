package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
)

func randomExpr(r *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "ab", "/", "é", ".", "[^/]", "[ab]", "[aé]", `\w`, "^", "$", `\b`, "(?i:A)", "(?m:^)", "(?i:bÉ)", "abababab/"}
	repeats := []string{"", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{2,}"}
	var expr strings.Builder
	for range 1 + r.IntN(4) {
		atom := atoms[r.IntN(len(atoms))]
		if depth > 0 && r.IntN(4) == 0 {
			atom = "(" + randomExpr(r, depth-1) + []string{"", "|" + randomExpr(r, depth-1)}[r.IntN(2)] + ")"
		}
		expr.WriteString("(?:" + atom + ")" + repeats[r.IntN(len(repeats))])
	}
	return expr.String()
}

func randomText(r *rand.Rand, pieces ...string) string {
	var s strings.Builder
	for range r.IntN(10) {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

func checkAgainstRegexp(t *testing.T, expr string, texts ...string) {
	t.Helper()
	want, err := regexp.Compile("(?s)" + expr)
	got, ownErr := Compile(expr)
	if err != nil || ownErr != nil {
		return
	}
	m, mask := got.Matcher(), make([]uint8, len(texts))
	got.Mark(nil, mask, vector.OfStrings(texts...))
	for row, s := range texts {
		bounds := want.FindStringSubmatchIndex(s)
		if found := m.Find([]byte(s), 0); found != (bounds != nil) || found != (mask[row] == 1) {
			t.Fatalf("%q in %q: found %v, marked %d, want %v", expr, s, found, mask[row], bounds)
		}
		for i, at := range bounds {
			if bounds[i&^1] >= 0 && m.bounds[i] != at || bounds[i&^1] < 0 && m.Group(i/2) != nil {
				t.Fatalf("%q in %q: got %v, want %v", expr, s, m.bounds, bounds)
			}
		}
	}
}

func TestStepsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		texts := make([]string, 12)
		for i := range texts {
			texts[i] = randomText(r, "a", "b", "ab", "/", "é", "B", "\n", "ababab")
		}
		checkAgainstRegexp(t, randomExpr(r, 2), texts...)
	}
}

func TestFallsBackFromRunawayBacktracking(t *testing.T) {
	long := strings.Repeat("a", 5000)
	checkAgainstRegexp(t, `(a+)+b|c`, long+"c")
	checkAgainstRegexp(t, `^(a|b)*$`, long)
}

func TestResumedSearchSeesContext(t *testing.T) {
	for _, expr := range []string{`^a|\bb`, `(?:x*)*(?:^a|\bb)`} {
		re, _ := Compile(expr)
		if m := re.Matcher(); !m.Find([]byte("aab b"), 1) || m.bounds[0] != 4 {
			t.Errorf("%q: got %v, want a match at 4", expr, m.bounds)
		}
	}
}

func FuzzRegexp(f *testing.F) {
	f.Add(`^([^@]+)@(?:mail\.)?(\w+)\..*$`, "ann@mail.firm.example")
	f.Add(`(?i)(a|bc)+?\b.{2,}`, "aBc éé")
	f.Fuzz(func(t *testing.T, expr, s string) {
		if utf8.ValidString(s) {
			checkAgainstRegexp(t, expr, s)
		} else if re, err := Compile(expr); err == nil {
			re.Match([]byte(s))
		}
	})
}

func urls() *vector.Strings {
	return randomColumn(func(r *rand.Rand) string {
		return fmt.Sprintf("%s://%ssite%d.example/catalog/%x/items?id=%d", []string{"http", "https"}[r.IntN(8)/7],
			[]string{"", "www."}[r.IntN(4)/3], r.IntN(1000), r.Uint64(), r.Uint32())
	})
}

func reportRows(b *testing.B, column *vector.Strings) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*column.Len()), "ns/row")
}

func BenchmarkFind(b *testing.B) {
	column := urls()
	for name, expr := range map[string]string{"path": `^\w+://[^/]+/([^?]*)`, "number": `id=(\d+)`, "backtracking": `^(.*)/items`} {
		b.Run(name, func(b *testing.B) {
			re, _ := Compile(expr)
			m := re.Matcher()
			for b.Loop() {
				for row := range column.Len() {
					m.Find(column.At(row), 0)
				}
			}
			reportRows(b, column)
		})
	}
}
