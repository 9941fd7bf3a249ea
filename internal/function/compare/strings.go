package compare

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/mergetree/mergetree/internal/data/hashtable"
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
	if constant {
		left = vector.Unwrap(a, left)
	}
	column, flat := left.(*vector.Strings)
	switch {
	case (op == simd.Equal || op == simd.NotEqual) && hasFewEntries(left) && hasFewEntries(right):
		compareEntries(a, mask, op, left.(*vector.Dict), right.(*vector.Dict))
	case !constant || !flat:
		for i := range mask {
			mask[i] = holds(op, bytes.Compare(vector.StringAt(left, i), vector.StringAt(right, i)))
		}
	case op == simd.Equal || op == simd.NotEqual:
		markDifferent(a, mask, column, vector.StringAt(right, 0))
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

func hasFewEntries(v vector.Vector) bool {
	dict, ok := v.(*vector.Dict)
	return ok && dict.Values.Len() < len(dict.Codes)/8
}

// compareEntries numbers the strings of both dictionaries, and compares rows by those numbers.
func compareEntries(a *vector.Arena, mask []uint8, op simd.Op, left, right *vector.Dict) {
	table := hashtable.NewLayout([]*types.Type{types.String}).NewTableIn(a.Account())
	x, y := vector.Alloc[uint32](a, left.Values.Len()), vector.Alloc[uint32](a, right.Values.Len())
	table.Insert(a, []vector.Vector{left.Values}, len(x), x)
	table.Find(a, []vector.Vector{right.Values}, len(y), y)
	for i, code := range left.Codes {
		mask[i] = numeric.Flag(x[code] == y[right.Codes[i]])
	}
	if op == simd.NotEqual {
		simd.Not(mask, mask)
	}
}

// markDifferent compares lengths and the last eight bytes without a branch, and only then the rest of the rows that agree.
func markDifferent(a *vector.Arena, mask []uint8, column *vector.Strings, text []byte) {
	if len(text) == 0 {
		simd.NonEmpty(mask, column.Offsets)
		return
	}
	first, data, ends := 0, column.Data, column.Offsets[1:][:len(mask)]
	for ; first < len(mask) && ends[first] < 8; first++ {
		mask[first] = numeric.Flag(!bytes.Equal(column.At(first), text))
	}
	var last, kept [8]byte
	for i := range min(len(text), 8) {
		last[7-i], kept[7-i] = text[len(text)-1-i], 0xff
	}
	tail, inTail := binary.LittleEndian.Uint64(last[:]), binary.LittleEndian.Uint64(kept[:])
	for i, start := first, column.Offsets[first]; i < len(mask); i++ {
		end := ends[i]
		mask[i] = numeric.Flag(binary.LittleEndian.Uint64(data[end-8:end])&inTail^tail|uint64(end-start-len(text)) != 0)
		start = end
	}
	if len(text) > 8 {
		alike := vector.Alloc[uint8](a, len(mask))
		simd.Not(alike, mask)
		for _, row := range vector.Select(a, alike) {
			mask[row] = numeric.Flag(!bytes.Equal(column.At(int(row)), text))
		}
	}
}
