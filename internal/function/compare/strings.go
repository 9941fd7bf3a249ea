package compare

import (
	"bytes"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// bindStrings compares bytes. Against a FixedString, the shorter side counts as padded with zeros.
func bindStrings(b *function.Binding, op simd.Op) *function.Impl {
	for side, arg := range b.Args {
		if target := b.Type(1 - side); arg.Const != nil && target.Kind == types.KindFixedString {
			if text := unpadded(vector.StringAt(arg.Const, 0)); len(text) <= target.Length {
				b.SetConst(side, target, vector.OfStrings(string(text)+strings.Repeat("\x00", target.Length-len(text))))
			}
		}
	}
	if b.Type(0).Length == b.Type(1).Length {
		return predicate(op, compareStrings)
	}
	return predicate(op, func(_ *vector.Arena, mask []uint8, op simd.Op, left, right vector.Vector) {
		for i := range mask {
			mask[i] = holds(op, bytes.Compare(unpadded(vector.StringAt(left, i)), unpadded(vector.StringAt(right, i))))
		}
	})
}

func unpadded(text []byte) []byte { return bytes.TrimRight(text, "\x00") }

func compareStrings(a *vector.Arena, mask []uint8, op simd.Op, left, right vector.Vector) {
	_, constant := right.(*vector.Const)
	column, flat := left.(*vector.Strings)
	switch {
	case !constant || !flat:
		for i := range mask {
			mask[i] = holds(op, bytes.Compare(vector.StringAt(left, i), vector.StringAt(right, i)))
		}
	case op == simd.Equal || op == simd.NotEqual:
		markDifferent(mask, column, vector.StringAt(right, 0))
		if op == simd.Equal {
			simd.Not(mask, mask)
		}
	default:
		text := vector.StringAt(right, 0)
		for i := range mask {
			mask[i] = holds(op, bytes.Compare(column.At(i), text))
		}
	}
}

// markDifferent reads the bytes of only those rows that have the right length and last byte.
func markDifferent(mask []uint8, column *vector.Strings, text []byte) {
	if len(text) == 0 {
		simd.NonEmpty(mask, column.Offsets)
		return
	}
	start, data, last := 0, column.Data, text[len(text)-1]
	for i, end := range column.Offsets[1:][:len(mask)] {
		mask[i] = numeric.Flag(end-start != len(text) || data[end-1] != last || !bytes.Equal(data[start:end], text))
		start = end
	}
}
