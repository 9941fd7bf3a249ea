// Package pattern matches LIKE patterns and regular expressions as ClickHouse does.
//
// The syntax is RE2's, and a dot matches a newline. An expression is compiled to steps that a
// backtracking matcher walks; package regexp takes over where those would need too long.
// A column is first searched as one block for a literal that every match contains, and an
// expression that needs no backtracking takes each step for many rows at once.
//
// Classes and dots match whole UTF-8 sequences, and never a byte that is not part of one,
// except after CompileBytewise.
package pattern

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Regexp is a compiled regular expression. It is safe for concurrent use.
type Regexp struct {
	// Groups is the number of capturing groups.
	Groups int

	program  *program // nil if the expression is beyond steps
	bytewise bool     // its spans take any bytes beyond ASCII
	required literals
	general  func() (*general, error)
}

const syntaxFlags = syntax.Perl | syntax.DotNL

// Compile compiles a regular expression.
func Compile(expr string) (*Regexp, error) {
	if expr != "" && !strings.ContainsAny(expr, `\.+*?()|[]{}^$`) { // these bytes need not be UTF-8
		return &Regexp{program: literalProgram(expr), required: newLiterals([]string{expr}, false, true)}, nil
	}
	tree, err := syntax.Parse(expr, syntaxFlags)
	if err != nil {
		return nil, fmt.Errorf("cannot compile %q: %w", expr, err)
	}
	r := &Regexp{Groups: tree.MaxCap(), program: compile(tree), required: requiredLiterals(tree)}
	r.general = sync.OnceValues(func() (*general, error) { return newGeneral(tree) })
	if r.program == nil {
		_, err = r.general()
	}
	return r, err
}

// CompileBytewise is Compile, but in a linear expression a run such as [^/]+ also takes invalid UTF-8,
// which spares decoding it. It serves the functions for which ClickHouse compiles such an
// expression to machine code that does the same.
func CompileBytewise(expr string) (*Regexp, error) {
	r, err := Compile(expr)
	// ClickHouse does not compile a|b or (?i:a), which have both become classes by now.
	if err == nil && !strings.Contains(expr, "|") && !strings.Contains(expr, "(?i:") {
		r.bytewise = r.program != nil && r.program.linear != nil
	}
	return r, err
}

// CompilerFor returns CompileBytewise for a constant expression, and Compile for one that differs by row.
func CompilerFor(constant bool) func(expr string) (*Regexp, error) {
	if constant {
		return CompileBytewise
	}
	return Compile
}

// A Matcher holds the latest match of a Regexp. It serves one goroutine.
type Matcher struct {
	re     *Regexp
	text   []byte
	bounds []int // the start and end of each group, or -1
	budget int   // of retries, after which the steps give up
}

// Matcher returns a new Matcher.
func (r *Regexp) Matcher() *Matcher { return &Matcher{re: r, bounds: make([]int, 2*r.Groups+2)} }

// Find looks for the leftmost match in s that starts at or after from.
// Anchors and word boundaries see all of s.
func (m *Matcher) Find(s []byte, from int) bool {
	m.text = s
	if p := m.re.program; p != nil {
		m.budget = baseBudget + budgetPerByte*(len(s)-from)
		if found := m.search(p, from); m.budget >= 0 {
			return found
		}
	}
	g, err := m.re.general()
	return err == nil && g.find(m.bounds, s, from)
}

// Bounds returns the start and end of the latest match.
func (m *Matcher) Bounds() (start, end int) { return m.bounds[0], m.bounds[1] }

// GroupBounds is Bounds for a group. Both are -1 if it took no part in the match.
func (m *Matcher) GroupBounds(n int) (start, end int) {
	if m.bounds[2*n] < 0 {
		return -1, -1
	}
	return m.bounds[2*n], m.bounds[2*n+1]
}

// Group returns what a group of the latest match captured. Group 0 is the whole match.
func (m *Matcher) Group(n int) []byte {
	if m.bounds[2*n] < 0 {
		return nil
	}
	return m.text[m.bounds[2*n]:m.bounds[2*n+1]]
}

// Anchored reports whether the expression is known to match only at the start of a text.
func (r *Regexp) Anchored() bool { return r.program != nil && r.program.anchored }

// Match reports whether s contains a match.
func (r *Regexp) Match(s []byte) bool { return r.Matcher().Find(s, 0) }

// Mark sets mask[i] to whether row i contains a match.
func (r *Regexp) Mark(a *vector.Arena, mask []uint8, column *vector.Strings) {
	defer a.Rewind(a.Mark())
	// Where one try settles a row, that is as quick as looking for a literal.
	if !r.columnwise() || !r.program.triesOnce() {
		if r.required.mark(a, mask, column); r.required.sufficient {
			return
		}
		if !r.columnwise() || simd.Count(mask) <= len(mask)/rowCost {
			r.unmarkByRow(a, mask, column)
			return
		}
	}
	copy(mask, r.firstMatchesByColumn(a, column).Found)
}

// rowCost is about how many rows are matched by column in the time that one takes alone.
const rowCost = 4

// unmarkByRow clears the marks of the rows that contain no match.
func (r *Regexp) unmarkByRow(a *vector.Arena, mask []uint8, column *vector.Strings) {
	m := r.Matcher()
	for _, row := range vector.Select(a, mask) {
		if !m.Find(column.At(int(row)), 0) {
			mask[row] = 0
		}
	}
}

// Candidates returns a mask of the rows that may contain a match.
func (r *Regexp) Candidates(a *vector.Arena, column *vector.Strings) []uint8 {
	if r.Anchored() { // a mismatch shows in the first few bytes
		return vector.Fill[uint8](a, 1, column.Len())
	}
	mask := vector.Alloc[uint8](a, column.Len())
	r.required.mark(a, mask, column)
	return mask
}
