package aggregate

import (
	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// inSetOrder returns lists of distinct values of type t in the order of ClickHouse's hash set, which starts
// with so many cells. A type whose hash is not known stays in order of arrival.
func inSetOrder(a *vector.Arena, t *types.Type, offsets []int, values vector.Vector, cells int) vector.Vector {
	if values.Len() > 0 && hasSetHash(t) {
		hashes, order := setHashes(a, t, values), vector.Sequence(a, values.Len())
		for _, list := range spans(offsets, order) {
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
		for i, word := range bitsOf(a, values) {
			hashes[i] = mixBits(word)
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
		hashes[i] = stringHash(key)
	}
	return hashes
}

// stringHash is CityHash below 8 bytes. From there on, it is the CRC-32C of two or more words, of which the last ends
// with the string. Bit 32 keeps the hash of any but the empty string from being zero.
func stringHash(s []byte) uint64 {
	const notEmpty = 1 << 32
	switch {
	case len(s) == 0:
		return 0
	case len(s) < 8:
		return city.CH64(s) | notEmpty
	}
	return uint64(simd.CRCWords(s)) | notEmpty
}
