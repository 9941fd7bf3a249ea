package cast

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A rescaling multiplies or divides integers by a power of ten. As in ClickHouse, a result
// overflows when its storage cannot hold it, whatever precision its type declares.
type rescaling struct {
	from, to *types.Type
	up       bool
	factor   wide.Int256
	// allowed bounds the values before they are multiplied, or after they are divided.
	allowed span
}

func quotient(x, y wide.Int256) wide.Int256 {
	result, _ := wide.DivMod(x, y)
	return result
}

func (s span) divided(by wide.Int256) span { return span{quotient(s.least, by), quotient(s.most, by)} }

// rescale converts between decimals and integers, and cuts off the digits that do not fit.
func rescale(from, to *types.Type) conversion {
	if from.Scale == to.Scale && from.Storage() == to.Storage() {
		return identity
	}
	shift := to.Scale - from.Scale
	r := rescaling{from: from, to: to, up: shift >= 0, factor: wide.Pow10[wide.Int256](max(shift, -shift)), allowed: spanOf(to)}
	possible := spanOf(from)
	if r.up {
		r.allowed = r.allowed.divided(r.factor)
	} else {
		possible = possible.divided(r.factor)
	}
	c := conversion{step: r.wide, order: always, partial: !r.allowed.holds(possible) || from.Kind == types.KindUInt256}
	switch small := spanOf(types.Int64).holds(spanOf(from)); {
	case small && to.Width() <= 8:
		c.step = r.native
	case small && to.Storage() == types.Int128 && 0 <= shift && shift <= 18:
		c.step = r.to128
	}
	return c
}

// to128 multiplies two numbers of 64 bits, which cannot overflow.
func (r rescaling) to128(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
	results, factor := vector.Alloc[wide.Int128](a, v.Len()), r.factor[0]
	for i, x := range as[int64](a, v) {
		high, low := bits.Mul64(uint64(x), factor)
		results[i] = wide.Int128{low, high - uint64(x>>63)&factor}
	}
	return vector.Of(results...), nil
}

func (r rescaling) native(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
	values, failed := as[int64](a, v), marks{arena: a, rows: v.Len()}
	least, most := r.allowed.int64s()
	factor := int64(r.factor[0])
	if !r.up {
		for i := range values {
			values[i] /= factor
		}
		factor = 1
	}
	for i, x := range values {
		if values[i] = x * factor; x < least || x > most {
			failed.mark(i)
		}
	}
	return FromInt64s(a, values, r.to), failed.bad
}

func (r rescaling) wide(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
	values, failed := widen(a, v), marks{arena: a, rows: v.Len()}
	for i, x := range values {
		wrapped := r.from.Kind == types.KindUInt256 && wide.IsNegative(x)
		if r.up {
			values[i] = wide.Mul(x, r.factor)
		} else {
			x = quotient(x, r.factor)
			values[i] = x
		}
		if wrapped || !r.allowed.has(x) {
			failed.mark(i)
		}
	}
	return narrow(a, values, r.to.Storage()), failed.bad
}

// powerOfTen is the nearest float, which math.Pow10 misses for some large powers.
func powerOfTen(n int) float64 { return wide.ToFloat64(wide.Pow10[wide.Int256](n)) }

// floatToDecimal multiplies in the float's own precision and cuts, so 0.29 becomes 0.28.
func floatToDecimal(from, to *types.Type) conversion {
	factor, limit := powerOfTen(to.Scale), math.Ldexp(1, 8*to.Width()-1)
	return conversion{partial: true, order: always, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		values, failed := as[float64](a, v), marks{arena: a, rows: v.Len()}
		for i, x := range values {
			if from.Kind == types.KindFloat64 {
				x *= factor
			} else {
				x = float64(float32(x) * float32(factor))
			}
			if values[i] = x; !(math.Abs(x) < limit) {
				values[i] = 0
				failed.mark(i)
			}
		}
		if to.Width() > 8 && slices.ContainsFunc(values, func(x float64) bool { return math.Abs(x) >= 1<<63 }) {
			return narrow(a, eachWith(a, values, wholePart), to.Storage()), failed.bad
		}
		return FromInt64s(a, vector.Convert[int64](a, values), to), failed.bad
	}}
}
