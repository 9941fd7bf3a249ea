package keyfilter

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// widenBounds returns the least and the greatest of some bounds, which may be nil, and at least
// one value. It returns nil unless these are integers of up to 64 bits.
func widenBounds(bounds, values vector.Vector) vector.Vector {
	switch v := values.(type) {
	case *vector.Fixed[int8]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[int16]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[int32]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[int64]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[uint8]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[uint16]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[uint32]:
		return widenBoundsOf(bounds, v.Values)
	case *vector.Fixed[uint64]:
		return widenBoundsOf(bounds, v.Values)
	}
	return nil
}

func widenBoundsOf[T vector.Integer](bounds vector.Vector, values []T) vector.Vector {
	least, greatest := simd.MinMax(values)
	if bounds != nil {
		least, greatest = min(least, vector.At[T](bounds, 0)), max(greatest, vector.At[T](bounds, 1))
	}
	return vector.Of(least, greatest)
}

// wordsOf returns integers of up to 64 bits as words, which are equal where the numbers are.
// It returns nil for other values.
func wordsOf(a *vector.Arena, values vector.Vector) []uint64 {
	switch v := values.(type) {
	case *vector.Fixed[int8]:
		return widen(a, v.Values)
	case *vector.Fixed[int16]:
		return widen(a, v.Values)
	case *vector.Fixed[int32]:
		return widen(a, v.Values)
	case *vector.Fixed[uint8]:
		return widen(a, v.Values)
	case *vector.Fixed[uint16]:
		return widen(a, v.Values)
	case *vector.Fixed[uint32]:
		return widen(a, v.Values)
	case *vector.Fixed[int64]:
		return view.Values[uint64](v.Data())
	case *vector.Fixed[uint64]:
		return v.Values
	}
	return nil
}

func widen[T vector.Integer](a *vector.Arena, values []T) []uint64 {
	words := vector.Alloc[uint64](a, len(values))[:len(values)]
	for i, value := range values {
		words[i] = uint64(value)
	}
	return words
}
