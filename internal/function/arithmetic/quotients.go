package arithmetic

import (
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// divideWords leaves an arbitrary result where the divisor is zero.
func divideWords[T int64 | uint64](a *vector.Arena, d division, left, right vector.Vector) vector.Vector {
	x, y := numeric.As[T](a, left), numeric.OperandOf[T](a, right)
	results := vector.Alloc[T](a, len(x))[:len(x)]
	switch divisor := y.Values[0]; {
	case y.IsConstant() && divisor > 0 && divisor&(divisor-1) == 0 && d.remainder && (d.positive || ^T(0) > 0):
		for i, value := range x {
			results[i] = value & (divisor - 1)
		}
	case y.IsConstant() && divisor > 1:
		divideByConstant(results, x, uint64(divisor), d.remainder)
	case d.remainder:
		for i, value := range x {
			results[i] = value % nonZero(y.At(i))
		}
	default:
		for i, value := range x {
			results[i] = value / nonZero(y.At(i))
		}
	}
	if d.positive {
		for i, result := range results {
			if result < 0 {
				results[i] += max(y.At(i), -y.At(i))
			}
		}
	}
	return vector.Of(results...)
}

func nonZero[T int64 | uint64](x T) T { return x | T(numeric.Flag(x == 0)) }

// divideByConstant multiplies by the reciprocal of a divisor above 1, after Granlund and
// Montgomery, "Division by invariant integers using multiplication" (1994).
func divideByConstant[T int64 | uint64](results, values []T, divisor uint64, remainder bool) {
	if least, greatest := simd.MinMax(values); least >= 0 && uint64(greatest)|divisor <= math.MaxUint32 {
		divideSmall(results, values, divisor, remainder)
		return
	}
	length := bits.Len64(divisor - 1)
	reciprocal, _ := bits.Div64(1<<length-divisor, 0, divisor)
	reciprocal, shift := reciprocal+1, uint(length-1)&63
	results = results[:len(values)]
	for i, value := range values {
		var sign uint64
		if value < 0 {
			sign = math.MaxUint64
		}
		magnitude := uint64(value) ^ sign - sign
		high, _ := bits.Mul64(magnitude, reciprocal)
		result := T((high+(magnitude-high)>>1)>>shift ^ sign - sign)
		if remainder {
			result = value - result*T(divisor)
		}
		results[i] = result
	}
}

// divideSmall is for numbers of 32 bits. The product with the reciprocal is the quotient, and its
// fraction gives the remainder (Lemire, Kaser and Kurz, "Faster remainder by direct computation").
func divideSmall[T int64 | uint64](results, values []T, divisor uint64, remainder bool) {
	reciprocal, results := math.MaxUint64/divisor+1, results[:len(values)]
	factor, scale := uint64(1), reciprocal
	if remainder {
		factor, scale = reciprocal, divisor
	}
	for i, value := range values {
		high, _ := bits.Mul64(uint64(value)*factor, scale)
		results[i] = T(high)
	}
}

func divideWide[T wide.Int256 | wide.Uint256](a *vector.Arena, d division, left, right vector.Vector) vector.Vector {
	y, results := numeric.WideOperandOf[T](a, right), vector.Zeros[T](a, left.Len())
	for i, value := range numeric.Wides[T](a, left) {
		if wide.Sign(y.At(i)) == 0 {
			continue
		}
		switch quotient, remainder := wide.DivMod(value, y.At(i)); {
		case !d.remainder:
			results[i] = quotient
		case d.positive && wide.IsNegative(remainder):
			results[i] = wide.Add(remainder, wide.Abs(y.At(i)))
		default:
			results[i] = remainder
		}
	}
	return vector.Of(results...)
}
