package extract

import (
	"bytes"
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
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
			var separator string
			if b.Name == "splitByChar" || b.Name == "splitByString" {
				separator = b.ConstString(0)
			}
			return &function.Impl{Type: types.Array(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
				column := in.Strings(place)
				if len(separator) == 1 && limit <= 0 && len(column.Data) <= splitAtOnce {
					return splitColumn(in.Arena, column, separator[0]), nil
				}
				return textual.Lists(in.Arena, column, limited(newSplit(), limit)), nil
			}}, err
		}}
}

// splitAtOnce bounds the bytes for splitColumn, which needs several times as many.
const splitAtOnce = 8 << 20

// splitColumn finds the separators of all rows in one pass, and removes them in another.
func splitColumn(a *vector.Arena, column *vector.Strings, separator byte) *vector.Array {
	mask := vector.Alloc[uint8](a, len(column.Data))
	simd.Compare(mask, column.Data, simd.Equal, separator)
	cuts := append(simd.Rows(vector.Alloc[uint32](a, len(mask)+1), mask), math.MaxUint32)
	offsets, ends := vector.Zeros[int](a, column.Len()+1), vector.Alloc[int](a, column.Len()+len(cuts))
	ends[0] = 0
	removed := 0
	for row, end := range column.Offsets[1:] {
		for ; int(cuts[removed]) < end; removed++ {
			ends[row+removed+1] = int(cuts[removed]) - removed
		}
		ends[row+removed+1], offsets[row+1] = end-removed, row+removed+1
	}
	data := vector.Alloc[byte](a, len(column.Data)-removed+simd.Slack)
	if simd.Not(mask, mask); !simd.Compress(data, column.Data, 1, mask) {
		kept := 0
		for i, b := range column.Data {
			data[kept] = b
			kept += int(mask[i] & 1)
		}
	}
	return &vector.Array{Offsets: offsets, Elems: &vector.Strings{Offsets: ends, Data: data[:len(column.Data)-removed]}}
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
		return stateless(textual.Fields(belongs)), nil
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
