package extract

import (
	"bytes"
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func splitDefs() []function.Def {
	return []function.Def{
		splitter("splitByChar", "Splits a string at each occurrence of a byte.", 1, byChar),
		splitter("splitByString", "Splits a string at each occurrence of another.", 1, byString),
		splitter("splitByRegexp", "Splits a string at each match of a regular expression.", 1, byRegexp),
		splitter("splitByWhitespace", "The words between white space.", 0, fields(func(b byte) bool { return !textual.IsSpace(b) })),
		splitter("splitByNonAlpha", "The words between white space and punctuation.", 0,
			fields(func(b byte) bool { return !textual.IsSpace(b) && (b < '!' || b > '~' || textual.IsAlphanumeric(b)) })),
		splitter("alphaTokens splitByAlpha", "The runs of ASCII letters.", 0, fields(textual.IsLetter)),
	}
}

// A split adds the pieces of s to a list. It serves one goroutine.
type split = func(pieces *vector.Strings, s []byte)

// A splitBinder checks the separator, if there is one, and returns what makes the split for a batch.
type splitBinder func(b *function.Binding) (func() split, error)

// splitter defines a function of a string, at the given place, and an optional limit on the pieces.
func splitter(names, doc string, place int, bind splitBinder) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{place + 1, place + 2}, Flags: function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			b.Require(b.Type(place).Kind == types.KindString)
			limit := 0
			if len(b.Args) > place+1 {
				limit = int(b.ConstInt(place + 1))
			}
			newSplit, err := bind(b)
			return &function.Impl{Type: types.Array(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
				return textual.Lists(in.Arena, in.Strings(place), limited(newSplit(), limit)), nil
			}}, err
		}}
}

func limited(all split, limit int) split {
	if limit <= 0 {
		return all
	}
	return func(pieces *vector.Strings, s []byte) {
		before := pieces.Len()
		if all(pieces, s); pieces.Len()-before > limit {
			pieces.Offsets = pieces.Offsets[:before+limit+1]
			pieces.Data = pieces.Data[:pieces.Offsets[before+limit]]
		}
	}
}

func stateless(s split) func() split { return func() split { return s } }

func fields(belongs func(byte) bool) splitBinder {
	return func(*function.Binding) (func() split, error) {
		return stateless(func(pieces *vector.Strings, s []byte) { textual.AddFields(pieces, s, belongs) }), nil
	}
}

func byChar(b *function.Binding) (func() split, error) {
	if len(b.ConstString(0)) != 1 {
		return nil, errors.New("the separator must be one byte")
	}
	return byString(b)
}

func byString(b *function.Binding) (func() split, error) {
	separator := []byte(b.ConstString(0))
	if len(separator) == 0 {
		return stateless(func(pieces *vector.Strings, s []byte) {
			for i := range s {
				pieces.Add(s[i : i+1])
			}
		}), nil
	}
	return stateless(func(pieces *vector.Strings, s []byte) {
		for piece := range bytes.SplitSeq(s, separator) {
			pieces.Add(piece)
		}
	}), nil
}

// byRegexp stops at an empty match.
func byRegexp(b *function.Binding) (func() split, error) {
	if b.ConstString(0) == "" {
		return byString(b)
	}
	re, err := pattern.Compile(b.ConstString(0))
	return func() split {
		m := re.Matcher()
		return func(pieces *vector.Strings, s []byte) {
			at := 0
			for m.Find(s, at) && len(m.Group(0)) > 0 {
				start, end := m.Bounds()
				pieces.Add(s[at:start])
				at = end
			}
			pieces.Add(s[at:])
		}
	}, err
}
