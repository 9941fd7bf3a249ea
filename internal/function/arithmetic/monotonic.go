package arithmetic

import (
	"cmp"
	"math"
	"math/big"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

type monotonic = func(low, high vector.Vector) function.Direction

// constantSide returns which of two arguments is constant, or -1 unless exactly one is.
func constantSide(b *function.Binding) int {
	if (b.Args[0].Const == nil) == (b.Args[1].Const == nil) {
		return -1
	}
	return int(numeric.Flag(b.Args[0].Const == nil))
}

// direction returns how the exact result follows one side when the other is a constant of the given sign.
func (op operator) direction(side, sign int) function.Direction {
	switch {
	case op == subtract && side == 0:
		return function.Decreasing
	case op == add || op == subtract:
		return function.Increasing
	case op == divide && side == 0:
		return function.NotMonotonic
	}
	return function.Direction(sign)
}

// integerBounds returns a range of values of t, with t's own limits for missing bounds.
func integerBounds(t *types.Type, low, high vector.Vector) (least, greatest *big.Int) {
	least, greatest = numeric.Limits(t)
	if low != nil {
		least = numeric.Big(low)
	}
	if high != nil {
		greatest = numeric.Big(high)
	}
	return least, greatest
}

// unlessWrapped returns a function's direction wherever its exact results at both ends fit their type.
func unlessWrapped(direction function.Direction, from, to *types.Type, exact func(x *big.Int) *big.Int) monotonic {
	return func(low, high vector.Vector) function.Direction {
		if least, greatest := integerBounds(from, low, high); numeric.Fits(to, exact(least)) && numeric.Fits(to, exact(greatest)) {
			return direction
		}
		return function.NotMonotonic
	}
}

func (op operator) followsIntegers(b *function.Binding, result *types.Type) monotonic {
	side := constantSide(b)
	if side < 0 {
		return nil
	}
	constant := numeric.Big(b.Args[side].Const)
	return unlessWrapped(op.direction(side, constant.Sign()), b.Type(1-side), result, func(x *big.Int) *big.Int {
		switch {
		case op == add:
			return x.Add(x, constant)
		case op == multiply:
			return x.Mul(x, constant)
		case side == 0:
			return x.Sub(constant, x)
		}
		return x.Sub(x, constant)
	})
}

// unlessNaN returns a direction for all ranges that cannot hold a NaN. NaN sorts last and stays
// NaN, so only an increasing function keeps its place.
func unlessNaN(direction function.Direction, t *types.Type) monotonic {
	return func(low, high vector.Vector) function.Direction {
		if t.IsFloat() && (isNaN(low) || isNaN(high) || high == nil && direction == function.Decreasing) {
			return function.NotMonotonic
		}
		return direction
	}
}

func isNaN(bound vector.Vector) bool {
	return bound != nil && math.IsNaN(numeric.As[float64](nil, bound)[0])
}

func (op operator) followsFloats(b *function.Binding) monotonic {
	side := constantSide(b)
	if side < 0 {
		return nil
	}
	constant := numeric.As[float64](nil, b.Args[side].Const)[0]
	if math.IsNaN(constant) || math.IsInf(constant, 0) {
		return nil
	}
	return unlessNaN(op.direction(side, cmp.Compare(constant, 0)), b.Type(1-side))
}
