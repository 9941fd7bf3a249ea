package arithmetic

import (
	"cmp"
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// bindStringShift shifts a string as one big-endian number. A String grows or shrinks by whole bytes,
// and a FixedString keeps its length. A shift by the whole width or more leaves nothing.
func bindStringShift(b *function.Binding, left bool) (*function.Impl, error) {
	textual.CastIntegers(b, 1)
	t := b.Type(0)
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, counts := in.Strings(0), function.Values[int64](in, 1)
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			s, n := column.At(row), int(min(counts[row], math.MaxInt32))
			size, offset := len(s)-n/8, -n
			switch {
			case n < 0:
				return nil, errors.New("a shift must not be negative")
			case n >= 8*len(s):
				return append(dst, make([]byte, t.Length)...), nil
			case left:
				size, offset = len(s)+(n+7)/8, n
			}
			return appendWindow(dst, s, 8*len(s)+offset, cmp.Or(t.Length, size)), nil
		})
	}}, nil
}

// appendWindow appends the size bytes that end at a bit of s, with zeros for what lies outside it.
func appendWindow(dst, s []byte, end, size int) []byte {
	at := func(i int) byte {
		if i < 0 || i >= len(s) {
			return 0
		}
		return s[i]
	}
	for bit := end - 8*size; bit < end; bit += 8 {
		dst = append(dst, at(bit>>3)<<(bit&7)|at(bit>>3+1)>>(8-bit&7))
	}
	return dst
}
