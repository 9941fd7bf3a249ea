package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// SortRows puts the numbers of some rows of v in the order of their values. As in
// ClickHouse's aggregates, and unlike in ORDER BY, NULL comes first.
func SortRows(v vector.Vector, rows []uint32) { slices.SortFunc(rows, ItemOrder(v)) }

// ItemOrder returns the comparison of two rows of v.
func ItemOrder(v vector.Vector) func(i, j uint32) int {
	odd := vector.NullsHigh
	if !holdsFloats(v) {
		odd = vector.NullsLow
	}
	return func(i, j uint32) int {
		if odd == vector.NullsHigh && (vector.IsNull(v, int(i)) || vector.IsNull(v, int(j))) {
			return vector.Compare(v, int(i), v, int(j), vector.NullsLow)
		}
		return vector.Compare(v, int(i), v, int(j), odd)
	}
}

// holdsFloats reports whether a flat vector may have a NaN, which comes last.
func holdsFloats(v vector.Vector) bool {
	switch v := v.(type) {
	case *vector.Fixed[float32], *vector.Fixed[float64]:
		return true
	case *vector.Nullable:
		return holdsFloats(v.Values)
	case *vector.Array:
		return holdsFloats(v.Elems)
	case *vector.Tuple:
		return slices.ContainsFunc(v.Fields, holdsFloats)
	}
	return false
}

// An OrderCoding turns the bits of numbers into unsigned ones that sort alike, and back.
type OrderCoding struct {
	sign      uint64 // the sign bit, if there is one
	magnitude uint64 // the other bits, if they count down for negative numbers
}

func (c OrderCoding) Encode(word uint64) uint64 { return c.mirror(word) ^ c.sign }

func (c OrderCoding) Decode(key uint64) uint64 { return c.mirror(key ^ c.sign) }

func (c OrderCoding) DecodeAll(keys []uint64) {
	for i, key := range keys {
		keys[i] = c.Decode(key)
	}
}

func (c OrderCoding) mirror(word uint64) uint64 {
	if word&c.sign != 0 {
		word ^= c.magnitude
	}
	return word
}

// OrderCodingOf returns the coding of a type that is stored as a number.
func OrderCodingOf(t *types.Type) (c OrderCoding) {
	if t = t.Storage(); !t.IsUnsigned() {
		c.sign = 1 << (8*t.Width() - 1)
	}
	if t.IsFloat() {
		c.magnitude = c.sign - 1
	}
	return c
}
