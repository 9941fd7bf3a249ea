package search

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func positionDefs() []function.Def {
	var defs []function.Def
	for _, v := range variants() {
		position := v.def("position", "The position of a substring, or 0", 0, v.locate)
		switch v.suffix {
		case "":
			defs = append(defs, textual.AnyCase(v.def("locate", "As position, with the substring first", 1, v.locate)))
			position = textual.AnyCase(position)
		case "CaseInsensitive":
			position.Names += " instr"
			position = textual.AnyCase(position)
		}
		if defs = append(defs, position); v.suffix != "UTF8" {
			defs = append(defs, textual.AnyCase(v.def("countSubstrings", "How often a substring occurs", 0, count)))
		}
	}
	return defs
}

// A finder computes a number from the occurrences of needle in s[from:]. It is 0 if there are none.
type finder func(s, needle []byte, from int) uint64

func (v variant) locate(s, needle []byte, from int) uint64 {
	if bytes.HasPrefix(s[from:], needle) {
		return v.position(s, from)
	}
	if i := bytes.Index(s[from:], needle); i >= 0 {
		return v.position(s, from+i)
	}
	return 0
}

func count(s, needle []byte, from int) uint64 {
	if len(needle) == 0 {
		return 0
	}
	return uint64(bytes.Count(s[from:], needle))
}

// def defines a function of a haystack, at the given place, a needle and an optional start.
func (v variant) def(name, doc string, haystack int, find finder) function.Def {
	kernel := func(in *function.Input) (vector.Vector, error) {
		a := in.Arena
		column, needles := v.letters.Lower(a, in.Strings(haystack)), textual.Arg(in, 1-haystack).Lower(a, v.letters)
		var rows []uint32
		if needles.Constant() {
			rows = hits(a, column, needles.At(0))
		} else {
			rows = vector.Sequence(a, in.Rows)
		}
		results, needle := vector.Zeros[uint64](a, in.Rows), simd.NewNeedle(needles.At(0))
		for _, row := range rows {
			s, from := column.At(int(row)), 0
			if len(in.Args) == 3 {
				from = v.index(s, vector.At[uint64](in.Args[2], int(row)))
			} else if needles.Constant() {
				from = firstHit(&needle, column, row)
			}
			if from <= len(s) {
				results[row] = find(s, needles.At(int(row)), from)
			}
		}
		return vector.Of(results...), nil
	}
	return function.Def{Names: name + v.suffix, Doc: doc + v.remark, Arity: function.Arity{2, 3}, Flags: function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.NameEnum(b, haystack)
			if textual.RequireStrings(b, 0, 1) && len(b.Args) == 3 && b.Require(b.Type(2).IsUnsigned()) {
				b.Cast(2, types.UInt64)
			}
			return &function.Impl{Type: types.UInt64, Kernel: kernel}, nil
		}}
}

// index returns the index of the byte at a 1-based position. It exceeds len(s) if that lies past the end.
func (v variant) index(s []byte, position uint64) int {
	skipped := int(min(max(position, 1)-1, uint64(len(s)+1)))
	switch {
	case !v.characters:
		return skipped
	case skipped > textual.CountCharacters(s):
		return len(s) + 1
	}
	return textual.SkipCharacters(s, skipped)
}
