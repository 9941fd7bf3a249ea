package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// maxLiterals bounds the passes over a block.
const maxLiterals = 8

// literals are strings of which every match contains at least one. With none, any row may match.
type literals struct {
	needles    []simd.Needle
	lowered    bool // they are to be looked for in lower-case text
	sufficient bool // containing one is a match
}

func newLiterals(texts []string, lowered, sufficient bool) literals {
	l := literals{lowered: lowered, sufficient: sufficient}
	for _, text := range texts {
		l.needles = append(l.needles, simd.NewNeedle([]byte(text)))
	}
	return l
}

func (l *literals) mark(a *vector.Arena, mask []uint8, column *vector.Strings) {
	if len(l.needles) == 0 {
		clear(mask)
		simd.Not(mask, mask)
		return
	}
	defer a.Rewind(a.Mark())
	if l.lowered {
		column = ASCIICase.Lower(a, column)
	}
	l.needles[0].Contains(mask, column.Offsets, column.Data)
	for i := range l.needles[1:] {
		more := vector.Alloc[uint8](a, len(mask))
		l.needles[1+i].Contains(more, column.Offsets, column.Data)
		simd.Or(mask, mask, more)
	}
}

func requiredLiterals(tree *syntax.Regexp) literals {
	if texts := required(tree, false); texts != nil {
		return newLiterals(texts, false, isLiterals(tree))
	}
	return newLiterals(required(tree, true), true, false)
}

func isLiterals(re *syntax.Regexp) bool {
	if re.Op == syntax.OpAlternate || re.Op == syntax.OpCapture {
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isLiterals(sub) })
	}
	return re.Op == syntax.OpLiteral
}

// required returns strings of which every match of re contains one, or nil.
func required(re *syntax.Regexp, lowered bool) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if lowered {
			return longestCaseless(re.Rune)
		}
		if re.Flags&syntax.FoldCase == 0 {
			return []string{string(re.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op != syntax.OpRepeat || re.Min > 0 {
			return required(re.Sub[0], lowered)
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if more := required(sub, lowered); shortest(more) > shortest(texts) {
				texts = more
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			more := required(sub, lowered)
			if texts = append(texts, more...); more == nil || len(texts) > maxLiterals {
				return nil
			}
		}
	}
	return texts
}

func shortest(texts []string) (length int) {
	for i, text := range texts {
		if i == 0 || len(text) < length {
			length = len(text)
		}
	}
	return length
}

// longestCaseless returns, in lower case, the longest stretch that has no variant beyond ASCII.
// K and S have one each: the Kelvin sign and the long s.
func longestCaseless(runes []rune) (texts []string) {
	beyondASCII := func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("kKsS", r) }
	for stretch := range strings.FieldsFuncSeq(string(runes), beyondASCII) {
		if len(stretch) > shortest(texts) {
			texts = []string{strings.ToLower(stretch)}
		}
	}
	return texts
}
