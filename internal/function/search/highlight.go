package search

import (
	"bytes"
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
)

var highlight = function.Def{
	Names: "highlight", Doc: "Puts tags around each occurrence of some terms, ignoring the case of ASCII letters.",
	Arity: function.Arity{2, 4}, Bind: bindHighlight,
}

func bindHighlight(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	if t := b.Type(1); t.Kind != types.KindArray || !t.Elem().IsString() || b.Args[1].Const == nil {
		return nil, errors.New("argument 2 must be a constant array of strings")
	}
	terms := pattern.ASCIICase.Lower(nil, b.Args[1].Const.(*vector.Array).Elems.(*vector.Strings))
	tags := [2]string{"</em>", "<em>"}
	if len(b.Args) > 2 && b.Require(len(b.Args) == 4) {
		tags = [2]string{b.ConstString(3), b.ConstString(2)}
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		column := in.Strings(0)
		lower, marks := pattern.ASCIICase.Lower(in.Arena, column), vector.Zeros[uint8](in.Arena, len(column.Data))
		return textual.TryBuild(in, 2*len(column.Data), func(dst []byte, row int) ([]byte, error) {
			marked, inside := marks[column.Offsets[row]:column.Offsets[row+1]], uint8(0)
			for i := range terms.Len() {
				markOccurrences(marked, lower.At(row), terms.At(i))
			}
			for i, b := range column.At(row) {
				if marked[i] != inside {
					dst, inside = append(dst, tags[marked[i]]...), marked[i]
				}
				dst = append(dst, b)
			}
			if inside == 1 {
				dst = append(dst, tags[0]...)
			}
			return dst, nil
		})
	}}, nil
}

// markOccurrences sets the marks of the bytes that a term covers, also where it overlaps itself.
func markOccurrences(marks []uint8, s, term []byte) {
	for at := 0; len(term) > 0; at++ {
		i := bytes.Index(s[at:], term)
		if i < 0 {
			return
		}
		at += i
		for i := range term {
			marks[at+i] = 1
		}
	}
}
