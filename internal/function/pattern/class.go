package pattern

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A byteSet says for each byte whether it is a member.
type byteSet [256]bool

func (s *byteSet) add(other *byteSet) {
	for b, member := range other {
		s[b] = s[b] || member
	}
}

func (s *byteSet) meets(other *byteSet) bool {
	for b, member := range other {
		if member && s[b] {
			return true
		}
	}
	return false
}

// A class is a set of characters.
type class struct {
	ranges []rune  // pairs of first and last, ascending
	bytes  byteSet // those that may occur in a member
	ascii  bool    // it has ASCII characters only
	wide   bool    // it has every character beyond ASCII
	absent []byte  // the ASCII characters that it lacks
}

// classOf returns the class of an expression that matches one character, or else nil.
func classOf(re *syntax.Regexp) *class {
	switch {
	case re.Op == syntax.OpCharClass:
		return newClass(re.Rune)
	case re.Op == syntax.OpAnyChar:
		return newClass([]rune{0, unicode.MaxRune})
	case re.Op == syntax.OpAnyCharNotNL:
		return newClass([]rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune})
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return runeClass(re.Rune[0], re.Flags&syntax.FoldCase != 0)
	}
	return nil
}

func runeClass(r rune, anyCase bool) *class {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	slices.Sort(ranges)
	return newClass(ranges)
}

func newClass(ranges []rune) *class {
	c := &class{ranges: ranges, ascii: true}
	if n := len(ranges); n > 0 {
		c.ascii = ranges[n-1] < utf8.RuneSelf
		c.wide = ranges[n-2] <= utf8.RuneSelf && ranges[n-1] == unicode.MaxRune
	}
	for b := range rune(len(c.bytes)) {
		if b >= utf8.RuneSelf {
			c.bytes[b] = !c.ascii
		} else if c.bytes[b] = c.has(b); !c.bytes[b] {
			c.absent = append(c.absent, byte(b))
		}
	}
	return c
}

func (c *class) has(r rune) bool {
	i, found := slices.BinarySearch(c.ranges, r)
	return found || i%2 == 1
}

// width returns the bytes of the member that s starts with, or 0.
func (c *class) width(s []byte) int {
	switch {
	case len(s) == 0 || !c.bytes[s[0]]:
		return 0
	case s[0] < utf8.RuneSelf:
		return 1
	}
	if r, size := decode(s); r != invalidByte && (c.wide || r != illFormed && c.has(r)) {
		return size
	}
	return 0
}

// take skips up to n members from position at. It returns where they end, and their number.
func (c *class) take(s []byte, at, n int) (end, taken int) {
	for ; taken < n; taken++ {
		size := c.width(s[at:])
		if size == 0 {
			break
		}
		at += size
	}
	return at, taken
}

// span returns the end of the bytes from position at on that may occur in members.
func (c *class) span(s []byte, at int) int {
	switch {
	case c.wide && len(c.absent) == 0:
		return len(s)
	case c.wide && len(c.absent) == 1:
		if i := bytes.IndexByte(s[at:], c.absent[0]); i >= 0 {
			return at + i
		}
		return len(s)
	}
	for at < len(s) && c.bytes[s[at]] {
		at++
	}
	return at
}

// wholeCharacters returns where the first byte of no character lies in a span from position at to the end of s.
func (c *class) wholeCharacters(s []byte, at int) int {
	if c.ascii || utf8.Valid(s[at:]) {
		return len(s)
	}
	end, _ := c.take(s, at, unbounded)
	return end
}
