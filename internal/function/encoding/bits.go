package encoding

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func bitDefs() []function.Def {
	one := function.Arity{1, 1}
	return []function.Def{
		{Names: "bitPositionsToArray", Doc: "The positions of the bits that are set.", Arity: one, Flags: function.Total, Bind: bindBitPositions},
		{Names: "bitmaskToArray", Doc: "The powers of two that add up to an integer.", Arity: one, Flags: function.Total, Bind: bindBitmask},
		{Names: "bitmaskToList", Doc: "bitmaskToArray as text with commas.", Arity: one, Bind: func(b *function.Binding) (*function.Impl, error) {
			comma := function.Literal(types.String, vector.OfStrings(","))
			return b.Apply("arrayStringConcat", b.Apply("bitmaskToArray", b.Term(0)), comma).Impl(), nil
		}},
		{Names: "bitSlice", Doc: "A substring counted in bits, padded with zeros to whole bytes.", Arity: function.Arity{2, 3}, Flags: function.Total, Bind: bindBitSlice},
	}
}

// setBits returns the positions of the bits that are set in each row of the first argument.
func setBits(in *function.Input) (offsets []int, positions []uint64) {
	values := in.Flat(0).(vector.Raw)
	data, width, count := values.Data(), values.Width(), 0
	for _, b := range data {
		count += bits.OnesCount8(b)
	}
	offsets, positions = vector.Zeros[int](in.Arena, in.Rows+1), vector.Alloc[uint64](in.Arena, count)[:0]
	for row := range in.Rows {
		for i, b := range data[row*width:][:width] {
			for ; b != 0; b &= b - 1 {
				positions = append(positions, uint64(8*i+bits.TrailingZeros8(b)))
			}
		}
		offsets[row+1] = len(positions)
	}
	return offsets, positions
}

func bindBitPositions(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).IsInteger())
	return &function.Impl{Type: types.Array(types.UInt64), Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets, positions := setBits(in)
		return &vector.Array{Offsets: offsets, Elems: vector.Of(positions...)}, nil
	}}, nil
}

func bindBitmask(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	b.Require(t.IsInteger() && t.IsNative())
	return &function.Impl{Type: types.Array(t), Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets, powers := setBits(in)
		for i, position := range powers {
			powers[i] = 1 << position
		}
		return &vector.Array{Offsets: offsets, Elems: numeric.Store(in.Arena, t, vector.Of(powers...))}, nil
	}}, nil
}

func bindBitSlice(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	for i := 1; i < len(b.Args); i++ {
		b.Require(b.Type(i).IsNative())
		b.Cast(i, types.Int64)
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		const far = 1 << 40 // beyond any string, and safe to add
		column, offsets, lengths := in.Strings(0), function.Values[int64](in, 1), textual.OptionalInts(in, 2, far)
		return textual.Build(in, len(column.Data), func(dst []byte, row int) []byte {
			s, offset, length := column.At(row), min(max(offsets[row], -far), far), min(lengths[row], 2*far)
			size, start := 8*int64(len(s)), offset-1
			if offset == 0 {
				return dst
			} else if offset < 0 {
				start = size + offset
			}
			end := start + length
			if length < 0 {
				end = size + length
			}
			return appendBits(dst, s, max(start, 0), min(end, size))
		}), nil
	}}, nil
}

// appendBits appends the bits of s from start up to end, counted from the highest of the first byte.
func appendBits(dst, s []byte, start, end int64) []byte {
	for at := start; at < end; at += 8 {
		b := s[at/8] << (at % 8)
		if next := at/8 + 1; next < int64(len(s)) {
			b |= s[next] >> (8 - at%8)
		}
		dst = append(dst, b&^(0xff>>min(end-at, 8)))
	}
	return dst
}
