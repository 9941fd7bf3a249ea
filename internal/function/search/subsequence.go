package search

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func subsequenceDefs() (defs []function.Def) {
	for _, v := range variants() {
		kernel := func(in *function.Input) (vector.Vector, error) {
			haystacks, needles := textual.Arg(in, 0).Lower(in.Arena, v.letters), textual.Arg(in, 1).Lower(in.Arena, v.letters)
			results := function.Results[uint8](in)
			for row := range results {
				results[row] = textual.Flag(v.hasSubsequence(haystacks.At(row), needles.At(row)))
			}
			return vector.Of(results...), nil
		}
		doc := "Whether a string has the characters of another in their order" + v.remark
		defs = append(defs, textual.AnyCase(textual.Total("hasSubsequence"+v.suffix, doc, 2, types.UInt8, kernel)))
	}
	return defs
}

func (v variant) hasSubsequence(s, needle []byte) (found bool) {
	for size := 1; len(needle) > 0; needle = needle[size:] {
		if v.characters {
			size = textual.SkipSequences(needle, 1)
		}
		if _, s, found = bytes.Cut(s, needle[:size]); !found {
			return false
		}
	}
	return true
}
