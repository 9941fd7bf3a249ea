// Package search holds the functions that look for patterns, substrings and tokens in strings.
package search

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Family returns the search functions.
func Family() function.Family {
	return function.Family{Name: "Searching in strings", Defs: slices.Concat(matchDefs(), positionDefs(), multiDefs(), tokenDefs(),
		subsequenceDefs(), phraseDefs(), []function.Def{highlight, regexpPosition})}
}

// A variant is one of the forms in which most search functions come.
type variant struct {
	suffix, remark string
	letters        pattern.Case
	characters     bool // positions count characters
}

func variants() []variant {
	return []variant{
		{"", ".", pattern.ExactCase, false},
		{"CaseInsensitive", ", ignoring the case of ASCII letters.", pattern.ASCIICase, false},
		{"UTF8", ", in UTF-8 text.", pattern.ExactCase, true},
		{"CaseInsensitiveUTF8", ", in UTF-8 text and ignoring case.", pattern.UnicodeCase, true},
	}
}

// position returns the 1-based position of the byte at an index, or 0 for -1.
func (v variant) position(s []byte, index int) uint64 {
	if v.characters && index > 0 {
		index = textual.CountCharacters(s[:index])
	}
	return uint64(index + 1)
}

// firstHit returns where a needle first occurs in a row that contains it. Not being told of the
// row's end keeps the search in its widest steps.
func firstHit(needle *simd.Needle, column *vector.Strings, row uint32) int {
	return needle.Index(column.Data[column.Offsets[row]:])
}

// hits returns the rows that contain a needle, by one search of the whole block.
func hits(a *vector.Arena, column *vector.Strings, needle []byte) []uint32 {
	mask := vector.Alloc[uint8](a, column.Len())
	simd.Contains(mask, column.Offsets, column.Data, needle)
	return vector.Select(a, mask)
}
