package cast

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func eachWith[R, T vector.Scalar](a *vector.Arena, values []T, f func(T) R) []R {
	results := vector.Alloc[R](a, len(values))
	for i, x := range values {
		results[i] = f(x)
	}
	return results
}

// as returns a copy of a flat vector of native numbers, converted as Go does.
func as[R vector.Native](a *vector.Arena, v vector.Vector) []R {
	switch v := v.(type) {
	case *vector.Fixed[uint8]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[uint16]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[uint32]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[uint64]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[int8]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[int16]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[int32]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[int64]:
		return vector.Convert[R](a, v.Values)
	case *vector.Fixed[float32]:
		return vector.Convert[R](a, v.Values)
	default:
		return vector.Convert[R](a, v.(*vector.Fixed[float64]).Values)
	}
}

// Int64s returns a copy, which the caller may change, of integers of up to 64 bits in any encoding.
func Int64s(a *vector.Arena, v vector.Vector) []int64 { return as[int64](a, vector.Unwrap(a, v)) }

// FromInt64s returns values, wrapped around, as a vector of a type that is stored as an integer.
func FromInt64s(a *vector.Arena, values []int64, t *types.Type) vector.Vector {
	return restore(a, vector.Of(values...), types.Int64, t.Storage())
}

// restore converts a flat vector between storage types. Integers wrap around.
// A float must not go to an integer, since Go leaves open what becomes of one out of range.
func restore(a *vector.Arena, v vector.Vector, from, to *types.Type) vector.Vector {
	switch {
	case from == to:
		return v
	case from.Kind == types.KindUInt256 && to.IsFloat():
		v = vector.Of(eachWith(a, vector.Values[wide.Uint256](a, v), wide.ToFloat64)...)
	case !from.IsNative() && to.IsFloat():
		v = vector.Of(eachWith(a, widen(a, v), wide.ToFloat64)...)
	case !from.IsNative() || !to.IsNative():
		return narrow(a, widen(a, v), to)
	}
	switch to.Kind {
	case types.KindUInt8:
		return vector.Of(as[uint8](a, v)...)
	case types.KindUInt16:
		return vector.Of(as[uint16](a, v)...)
	case types.KindUInt32:
		return vector.Of(as[uint32](a, v)...)
	case types.KindUInt64:
		return vector.Of(as[uint64](a, v)...)
	case types.KindInt8:
		return vector.Of(as[int8](a, v)...)
	case types.KindInt16:
		return vector.Of(as[int16](a, v)...)
	case types.KindInt32:
		return vector.Of(as[int32](a, v)...)
	case types.KindInt64:
		return vector.Of(as[int64](a, v)...)
	case types.KindFloat32:
		return vector.Of(as[float32](a, v)...)
	default:
		return vector.Of(as[float64](a, v)...)
	}
}

// widen returns a copy of a flat vector of integers. Only the upper half of UInt256 wraps.
func widen(a *vector.Arena, v vector.Vector) []wide.Int256 {
	switch v := v.(type) {
	case *vector.Fixed[uint64]:
		return eachWith(a, v.Values, wide.FromUint64[wide.Int256])
	case *vector.Fixed[wide.Uint128]:
		return eachWith(a, v.Values, wide.Convert[wide.Int256])
	case *vector.Fixed[wide.Int128]:
		return eachWith(a, v.Values, wide.Convert[wide.Int256])
	case *vector.Fixed[wide.Uint256]:
		return eachWith(a, v.Values, wide.Convert[wide.Int256])
	case *vector.Fixed[wide.Int256]:
		return append(vector.Alloc[wide.Int256](a, v.Len())[:0], v.Values...)
	default:
		return eachWith(a, as[int64](a, v), wide.FromInt64[wide.Int256])
	}
}

func narrow(a *vector.Arena, values []wide.Int256, to *types.Type) vector.Vector {
	switch to.Kind {
	case types.KindUInt128:
		return vector.Of(eachWith(a, values, func(x wide.Int256) wide.Uint128 { return wide.Uint128(x[:2]) })...)
	case types.KindInt128:
		return vector.Of(eachWith(a, values, func(x wide.Int256) wide.Int128 { return wide.Int128(x[:2]) })...)
	case types.KindUInt256:
		return vector.Of(eachWith(a, values, func(x wide.Int256) wide.Uint256 { return wide.Uint256(x) })...)
	case types.KindInt256:
		return vector.Of(values...)
	default:
		return FromInt64s(a, eachWith(a, values, func(x wide.Int256) int64 { return int64(x[0]) }), to)
	}
}

// A span is a range of integers, ends included.
type span struct{ least, most wide.Int256 }

// spanOf returns the values that a type's storage has, but only the lower half of UInt256.
func spanOf(t *types.Type) span {
	storage := t.Storage()
	bits, one := uint(8*storage.Width()), wide.Int256{1}
	if storage.IsSigned() || bits == 256 {
		bits--
	}
	s := span{most: wide.Sub(wide.ShiftLeft(one, bits), one)}
	if storage.IsSigned() {
		s.least = wide.Not(s.most)
	}
	return s
}

func (s span) has(x wide.Int256) bool { return s.least.Cmp(x) <= 0 && x.Cmp(s.most) <= 0 }

func (s span) holds(inner span) bool { return s.has(inner.least) && s.has(inner.most) }

// between narrows the span to the bounds of an Order.
func (s span) between(low, high vector.Vector) span {
	if low != nil {
		s.least = widen(nil, low)[0]
	}
	if high != nil {
		s.most = widen(nil, high)[0]
	}
	return s
}

// int64s returns the part of the span that an int64 has.
func (s span) int64s() (least, most int64) { return saturate(s.least), saturate(s.most) }

func saturate(x wide.Int256) int64 {
	switch value, fits := wide.ToInt64(x); {
	case fits:
		return value
	case wide.IsNegative(x):
		return math.MinInt64
	default:
		return math.MaxInt64
	}
}

// Bounds returns the two ends that an Order is given, as numbers, for a type that is stored as an
// integer. A missing one is the end of the storage's range, and what an int64 lacks is its nearest value.
func Bounds(t *types.Type, low, high vector.Vector) (least, most int64) {
	return spanOf(t).between(low, high).int64s()
}
