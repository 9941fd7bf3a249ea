package pattern

import (
	"io"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// general is an expression as package regexp runs it.
type general struct {
	whole *regexp.Regexp
	// resumed takes one character of context first, since regexp cannot start in mid-text.
	resumed *regexp.Regexp
}

// newGeneral changes the tree.
func newGeneral(tree *syntax.Regexp) (*general, error) {
	excludeInvalid(tree)
	expr := tree.String()
	whole, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	resumed, err := regexp.Compile(`(?s:.)(` + expr + `)`)
	return &general{whole, resumed}, err
}

// excludeInvalid takes out of each dot and class the stand-ins that it must not match.
func excludeInvalid(re *syntax.Regexp) {
	for _, sub := range re.Sub {
		excludeInvalid(sub)
	}
	if re.Op != syntax.OpCharClass && re.Op != syntax.OpAnyChar && re.Op != syntax.OpAnyCharNotNL {
		return
	}
	c, lastExcluded := classOf(re), illFormed
	if c.wide {
		lastExcluded = invalidByte
	}
	re.Op, re.Rune = syntax.OpCharClass, nil
	for i := 0; i < len(c.ranges); i += 2 {
		first, last := c.ranges[i], c.ranges[i+1]
		if first < invalidByte {
			re.Rune = append(re.Rune, first, min(last, invalidByte-1))
		}
		if last > lastExcluded {
			re.Rune = append(re.Rune, max(first, lastExcluded+1), last)
		}
	}
}

func (g *general) find(bounds []int, s []byte, from int) bool {
	if from == 0 {
		return copy(bounds, submatches(g.whole, s, utf8.Valid(s))) > 0
	}
	// Checking a long rest again after each match would take quadratic time.
	const longestChecked = 4096
	rest := s[from-1:]
	found := submatches(g.resumed, rest, len(rest) <= longestChecked && utf8.Valid(rest))
	if found == nil {
		return false
	}
	for i, at := range found[2:] {
		if bounds[i] = at; at >= 0 {
			bounds[i] += from - 1
		}
	}
	return true
}

// submatches decodes a text itself unless it is known to be valid, since to regexp an invalid byte is U+FFFD.
func submatches(re *regexp.Regexp, s []byte, valid bool) []int {
	if valid {
		return re.FindSubmatchIndex(s)
	}
	return re.FindReaderSubmatchIndex(&decoder{s})
}

type decoder struct{ rest []byte }

func (d *decoder) ReadRune() (rune, int, error) {
	if len(d.rest) == 0 {
		return 0, 0, io.EOF
	}
	r, size := decode(d.rest)
	d.rest = d.rest[size:]
	return r, size, nil
}
