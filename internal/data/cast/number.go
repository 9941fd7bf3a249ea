package cast

import (
	"math"
	"math/big"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// isScaled reports whether t is stored as a multiple of a power of ten.
func isScaled(t *types.Type) bool {
	return t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64
}

// number converts between any two types that are stored as numbers, by their value as a number.
func number(from, to *types.Type) conversion {
	switch {
	case to.Kind == types.KindBool:
		return toBool(from)
	case to.IsFloat():
		return toFloat(from, to)
	case from.IsFloat() && isScaled(to):
		return floatToDecimal(from, to)
	case from.IsFloat():
		return floatToInteger(to.Storage())
	case isScaled(from) || isScaled(to):
		return rescale(from, to)
	default:
		return betweenIntegers(from.Storage(), to.Storage())
	}
}

func betweenIntegers(from, to *types.Type) conversion {
	if from == to {
		return identity
	}
	c := total(func(a *vector.Arena, v vector.Vector) vector.Vector { return restore(a, v, from, to) }, nil)
	if from.Kind != types.KindUInt256 {
		c.order = func(low, high vector.Vector) bool { return spanOf(to).holds(spanOf(from).between(low, high)) }
	}
	return c
}

func toBool(from *types.Type) conversion {
	c := total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		return vector.Of(eachWith(a, vector.Mask(a, v), func(x uint8) uint8 { return min(x, 1) })...)
	}, nil)
	if from.IsUnsigned() {
		c.order = always
	}
	return c
}

func toFloat(from, to *types.Type) conversion {
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		storage := from.Storage()
		if from.Scale > 0 {
			values, divisor := vector.Values[float64](a, restore(a, v, storage, types.Float64)), powerOfTen(from.Scale)
			for i := range values {
				values[i] /= divisor
			}
			v, storage = vector.Of(values...), types.Float64
		}
		if v = restore(a, v, storage, to.Storage()); to.Kind == types.KindBFloat16 {
			return vector.Of(eachWith(a, vector.Values[float32](a, v), text.ToBFloat16)...)
		}
		return v
	}, always)
}

// floatToInteger gives, for a float out of range, what ClickHouse gives on x86 processors.
func floatToInteger(to *types.Type) conversion {
	limit := float64(1 << 63)
	if to.Width() < 4 || to.Kind == types.KindInt32 {
		limit = 1 << 31
	}
	step := func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		values := as[float64](a, v)
		results, failed := vector.Alloc[int64](a, len(values)), marks{arena: a, rows: len(values)}
		for i, x := range values {
			switch {
			case -limit <= x && x < limit:
				results[i] = int64(x)
			case math.IsNaN(x) || math.IsInf(x, 0):
				failed.mark(i)
			case to.Kind == types.KindUInt64 && 0 < x && x < 1<<64:
				results[i] = int64(uint64(x))
			default:
				results[i] = int64(-limit)
			}
		}
		if !to.IsNative() {
			return narrow(a, eachWith(a, values, wholePart), to), failed.bad
		}
		return FromInt64s(a, results, to), failed.bad
	}
	return conversion{step: step, partial: true, order: func(low, high vector.Vector) bool {
		s := spanOf(to)
		return low != nil && as[float64](nil, low)[0] >= wide.ToFloat64(s.least) &&
			high != nil && as[float64](nil, high)[0] < wide.ToFloat64(s.most)
	}}
}

// wholePart converts a float to a wide integer. Above 64 bits ClickHouse is off in the last digits, which
// show in a Decimal of a large scale: it works out digits of base 2^64-1 in floats, the lowest with 64 bits
// of mantissa and the others with 53.
func wholePart(x float64) wide.Int256 {
	size := math.Abs(x)
	if !(1<<64 <= size && size <= math.MaxFloat64) {
		return wide.FromFloat64[wide.Int256](x)
	}
	value, base := new(big.Float).SetPrec(64).SetFloat64(size), new(big.Float).SetUint64(math.MaxUint64)
	whole, _ := new(big.Float).Quo(value, base).Int(nil)
	covered := new(big.Float).SetPrec(64).SetInt(whole)
	higher, _ := covered.Float64()
	digits := wide.Uint256{whole.Uint64()}
	if !whole.IsUint64() {
		digits = wide.FromFloat64[wide.Uint256](higher)
	}
	var result wide.Int256
	for _, digit := range slices.Backward(digits[:]) {
		result = wide.Mul(wide.Add(result, wide.Int256{digit}), wide.Int256{math.MaxUint64})
	}
	lowest, _ := value.Sub(value, covered.Mul(covered, base)).Uint64()
	if result = wide.Add(result, wide.Int256{lowest}); x < 0 {
		return wide.Neg(result)
	}
	return result
}

// exactly also marks the numbers that c changes: those that change their sign, or do not come back.
func exactly(c conversion, from, to *types.Type) conversion {
	if from.Kind == types.KindBool {
		from = types.UInt8
	}
	back, fromZero, toZero := number(to, from), vector.New(from), vector.New(to)
	fromZero.AppendZeros(1)
	toZero.AppendZeros(1)
	return conversion{partial: true, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		result, bad := c.apply(a, v)
		again, lost := back.apply(a, result)
		changed := marks{arena: a, rows: v.Len()}
		for i := range v.Len() {
			if vector.Compare(v, i, again, i, vector.NullsHigh) != 0 ||
				vector.Compare(v, i, fromZero, 0, vector.NullsHigh) != vector.Compare(result, i, toZero, 0, vector.NullsHigh) {
				changed.mark(i)
			}
		}
		return result, vector.UnionMask(a, vector.UnionMask(a, bad, lost), changed.bad)
	}}
}
