package aggregate

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// InSetOrder returns lists of distinct values of type t in the order of ClickHouse's hash set, which starts
// with so many cells. A type whose hash is not known stays in order of arrival.
func InSetOrder(a *vector.Arena, t *types.Type, offsets []int, values vector.Vector, cells int) vector.Vector {
	if values.Len() > 0 && hasSetHash(t) {
		hashes, order := setHashes(a, t, values), vector.Sequence(a, values.Len())
		for _, list := range Spans(offsets, order) {
			a.Afford(4 * 8 * len(list)) // up to eight cells for each
			sketch.InCellOrder(list, hashes, cells)
		}
		values = values.Take(a, order)
	}
	return &vector.Array{Offsets: offsets, Elems: values}
}

// hasSetHash leaves out wide integers, and strings inside other values.
func hasSetHash(t *types.Type) bool {
	if wire.IsPlainNumber(t) {
		return t.Width() <= 8
	}
	return wire.IsContiguous(t) || wire.IsPackable(t) && !t.Contains(func(t *types.Type) bool { return t.Kind == types.KindString })
}

func setHashes(a *vector.Arena, t *types.Type, values vector.Vector) []uint64 {
	hashes := vector.Alloc[uint64](a, values.Len())
	if wire.IsPlainNumber(t) {
		for i, word := range BitsOf(a, values) {
			hashes[i] = MixBits(word)
		}
		return hashes
	}
	appendKey := wire.AppendPacked
	if wire.IsContiguous(t) {
		appendKey = wire.AppendContiguous
	}
	var key []byte
	for i := range hashes {
		key = appendKey(key[:0], t, values, i)
		hashes[i] = StringHash(key)
	}
	return hashes
}
