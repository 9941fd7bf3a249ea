package maths

import (
	"cmp"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A mode says which of the two neighbours a value is rounded to.
type mode uint8

const (
	nearest mode = iota // a tie goes away from zero, but to even for floats
	bankers             // a tie goes to even
	down
	up
	towardsZero
)

func roundingFunctions() []function.Def {
	return []function.Def{
		define("round", 1, 2, standard, nearest.bind, "The nearest number with so many digits after the point."),
		define("roundBankers", 1, 2, function.Total, bankers.bind, "round, with ties going to the even digit."),
		define("floor", 1, 2, standard, down.bind, "A number rounded down."),
		define("ceil ceiling", 1, 2, standard, up.bind, "A number rounded up."),
		define("trunc truncate", 1, 2, standard, towardsZero.bind, "A number rounded towards zero."),
		define("roundToExp2", 1, 1, function.Total, bindRoundToExp2, "A number rounded down to a power of two."),
		define("roundDown", 2, 2, function.Total, bindRoundDown, "A number rounded down to an element of a constant array, or its least."),
		define("roundAge", 1, 1, function.Total, buckets(types.UInt8, []float64{1, 18, 25, 35, 45, 55}, []uint16{0, 17, 18, 25, 35, 45, 55}),
			"An age rounded to a customary group."),
		define("roundDuration", 1, 1, function.Total, buckets(types.UInt16,
			[]float64{1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000},
			[]uint16{0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000}), "Seconds rounded down to a customary length."),
		define("widthBucket width_bucket", 4, 4, function.AnyCase, bindWidthBucket, "Which of so many equal buckets between two bounds holds a number."),
	}
}

func (m mode) bind(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	b.Require(t.IsNumber() && (len(b.Args) == 1 || b.Type(1).IsInteger() && b.Type(1).IsNative()))
	impl := &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		digits := numeric.OperandOf[float64](in.Arena, vector.Repeat(vector.Of[float64](0), in.Rows))
		if len(in.Args) == 2 {
			digits = numeric.OperandOf[float64](in.Arena, in.Args[1])
		}
		if digits.IsConstant() {
			return m.round(in.Arena, t, in.Args[0], digits.At(0)), nil
		}
		results := vector.New(t)
		for row, count := range digits.Values {
			results.Append(m.round(in.Arena, t, in.Args[0].Slice(in.Arena, row, row+1), count))
		}
		return results, nil
	}}
	if constant := len(b.Args) == 1 || b.Args[1].Const != nil; constant && t.IsFloat() || len(b.Args) == 1 && t.IsInteger() {
		impl.Monotonic = function.Always(function.Increasing)
	}
	return impl, nil
}

func (m mode) round(a *vector.Arena, t *types.Type, v vector.Vector, digits float64) vector.Vector {
	const beyondAnyType = 100
	dropped := t.Scale - int(max(-beyondAnyType, min(digits, beyondAnyType)))
	switch {
	case t.Kind == types.KindFloat64:
		return vector.Of(roundFloats(a, m, vector.Values[float64](a, v), dropped)...)
	case t.IsFloat():
		return vector.Of(roundFloats(a, m, vector.Values[float32](a, v), dropped)...)
	case dropped <= 0:
		return v
	}
	if dropped > types.MaxPrecision(32) || !numeric.Fits(t, numeric.Pow10(dropped)) {
		return vector.Repeat(vector.Default(t), v.Len())
	}
	if t.Width() > 8 {
		return numeric.Store(a, t, m.roundWides(a, v, wide.Pow10[wide.Uint256](dropped), !t.IsUnsigned()))
	}
	return numeric.Store(a, t, m.roundWords(a, v, numeric.Pow10(dropped).Uint64(), !t.IsUnsigned()))
}

// roundFloats scales, rounds and scales back in T's own precision, since each step's error shows.
func roundFloats[T vector.Float](a *vector.Arena, m mode, values []T, dropped int) []T {
	unit := T(min(math.Pow10(max(dropped, -dropped)), math.MaxUint64))
	results := vector.Alloc[T](a, len(values))
	for i, x := range values {
		if dropped > 0 {
			results[i] = T(m.toWhole(float64(x/unit))) * unit
		} else {
			results[i] = T(m.toWhole(float64(x*unit))) / unit
		}
	}
	return results
}

func (m mode) toWhole(x float64) float64 {
	switch m {
	case down:
		return math.Floor(x)
	case up:
		return math.Ceil(x)
	case towardsZero:
		return math.Trunc(x)
	}
	return math.RoundToEven(x)
}

// away reports whether a value between two multiples goes to the one further from zero.
// half orders it against their midpoint, and odd describes the nearer multiple.
func (m mode) away(negative bool, half int, odd bool) bool {
	switch m {
	case nearest:
		return half >= 0
	case bankers:
		return half > 0 || half == 0 && odd
	}
	return m == down && negative || m == up && !negative
}

func (m mode) roundWords(a *vector.Arena, v vector.Vector, unit uint64, signed bool) vector.Vector {
	results := vector.Alloc[uint64](a, v.Len())
	for i, x := range numeric.As[uint64](a, v) {
		negative, step := signed && int64(x) < 0, unit
		if negative {
			x, step = -x, -unit
		}
		count, rest := x/unit, x%unit
		if rest != 0 && m.away(negative, cmp.Compare(rest, unit-rest), count%2 == 1) {
			count++
		}
		results[i] = count * step
	}
	return vector.Of(results...)
}

func (m mode) roundWides(a *vector.Arena, v vector.Vector, unit wide.Uint256, signed bool) vector.Vector {
	results := vector.Alloc[wide.Uint256](a, v.Len())
	for i, x := range numeric.Wides[wide.Uint256](a, v) {
		negative, step := signed && wide.IsNegative(wide.Int256(x)), unit
		if negative {
			x, step = wide.Neg(x), wide.Neg(unit)
		}
		count, rest := wide.DivMod(x, unit)
		if wide.Sign(rest) != 0 && m.away(negative, rest.Cmp(wide.Sub(unit, rest)), count[0]%2 == 1) {
			count = wide.Add(count, wide.Uint256{1})
		}
		results[i] = wide.Mul(count, step)
	}
	return vector.Of(results...)
}
