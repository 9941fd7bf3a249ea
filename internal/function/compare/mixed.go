package compare

import (
	"math"
	"math/big"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A number is one side of a comparison between unlike types.
type number struct {
	t      *types.Type
	values vector.Vector
}

// compareMixed compares in the cheapest type that holds this batch's values exactly.
func compareMixed(a *vector.Arena, mask []uint8, op simd.Op, left, right number) {
	if left.t.IsFloat() || right.t.IsFloat() {
		compareWithFloats(a, mask, op, left, right)
		return
	}
	scale := max(left.t.Scale, right.t.Scale)
	if x, y := left.int64s(a, scale), right.int64s(a, scale); x != nil && y != nil {
		compareNative(a, mask, op, x, vector.Of(y...))
		return
	}
	x, y := numeric.WideOperandOf[wide.Int256](a, left.values), numeric.WideOperandOf[wide.Int256](a, right.values)
	xUnit, yUnit := wide.Pow10[wide.Int256](scale-left.t.Scale), wide.Pow10[wide.Int256](scale-right.t.Scale)
	signed := left.t.Kind != types.KindUInt256 && right.t.Kind != types.KindUInt256
	for i := range mask {
		xScaled, xFits := wide.MulChecked(x.At(i), xUnit)
		yScaled, yFits := wide.MulChecked(y.At(i), yUnit)
		if signed && xFits && yFits {
			mask[i] = holds(op, xScaled.Cmp(yScaled))
		} else {
			mask[i] = holds(op, left.exact(i).Cmp(right.exact(i)))
		}
	}
}

func (n number) exact(row int) *big.Rat { return numeric.Exact(n.t, n.values, row) }

// int64s returns the values at a scale, or nil if one of them does not fit.
func (n number) int64s(a *vector.Arena, scale int) []int64 {
	digits := scale - n.t.Scale
	if n.t.Width() > 8 || digits > types.MaxPrecision(8) {
		return nil
	}
	values := numeric.As[int64](a, n.values)
	if digits == 0 && n.t.Kind != types.KindUInt64 {
		return values
	}
	unit := int64(math.Pow10(digits))
	least, greatest := simd.MinMax(values)
	if least < 0 && n.t.Kind == types.KindUInt64 || least < math.MinInt64/unit || greatest > math.MaxInt64/unit {
		return nil
	}
	scaled := vector.Alloc[int64](a, len(values))
	for i, value := range values {
		scaled[i] = value * unit
	}
	return scaled
}

// compareWithFloats rounds both sides to floats. That keeps their order, but may make large ones equal.
func compareWithFloats(a *vector.Arena, mask []uint8, op simd.Op, left, right number) {
	x, y := numeric.As[float64](a, left.values), numeric.As[float64](a, right.values)
	compareNative(a, mask, op, x, vector.Of(y...))
	for i, value := range x {
		if math.Abs(value) >= 1<<53 && value == y[i] {
			mask[i] = holds(op, left.exact(i).Cmp(right.exact(i)))
		}
	}
}
