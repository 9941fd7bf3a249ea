package arithmetic

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

var (
	errOverflow = errors.New("decimal overflow")
	errByZero   = errors.New("division by zero")
)

// decimals is an operator on the digits of two numbers, each first shifted left by some places.
type decimals struct {
	op     operator
	result *types.Type
	shifts [2]int
}

// decimalType returns the type of a result with the given scale. Beside an integer, a decimal keeps its own.
func decimalType(left, right *types.Type, scale int) *types.Type {
	switch {
	case !isDecimal(left):
		return right
	case !isDecimal(right):
		return left
	}
	return types.Decimal(types.MaxPrecision(max(left.Width(), right.Width())), scale)
}

func (op operator) onDecimals(left, right *types.Type) (decimals, error) {
	d, scale := decimals{op: op}, max(left.Scale, right.Scale)
	switch {
	case op == multiply:
		scale = left.Scale + right.Scale
	case op != divide:
		d.shifts = [2]int{scale - left.Scale, scale - right.Scale}
	case isDecimal(left) && left.Scale < right.Scale:
		return d, errors.New("the divisor has more digits after the point than the result")
	default:
		d.shifts[0] = scale + right.Scale - left.Scale
	}
	d.result = decimalType(left, right, scale)
	if digits := types.MaxPrecision(d.result.Width()); scale > digits || op == divide && scale+right.Scale > digits {
		return d, fmt.Errorf("%w: more than %d digits after the point", errOverflow, digits)
	}
	return d, nil
}

func (op operator) bindDecimals(b *function.Binding) (*function.Impl, error) {
	d, err := op.onDecimals(b.Type(0), b.Type(1))
	if err != nil {
		return nil, err
	}
	impl := &function.Impl{Type: d.result, Kernel: d.kernel}
	// Up to 64 bits an overflow is an error, so nothing wraps around.
	if side := constantSide(b); side >= 0 && isDecimal(b.Type(1-side)) && d.result.Width() <= 8 {
		sign := numeric.Big(numeric.Store(nil, d.result, b.Args[side].Const)).Sign()
		impl.Monotonic = function.Always(op.direction(side, sign))
	}
	return impl, nil
}

func (d decimals) kernel(in *function.Input) (vector.Vector, error) {
	switch d.result.Width() {
	case 16:
		return wideDecimals[wide.Int128](in, d)
	case 32:
		return wideDecimals[wide.Int256](in, d)
	}
	x, xFits := d.operand(in, 0)
	y, yFits := d.operand(in, 1)
	results := function.Results[int64](in)
	var overflow int64 // negative once there is one
	switch d.op {
	case add:
		overflow = addAll(results, expanded(in, x), expanded(in, y))
	case subtract:
		overflow = subtractAll(results, expanded(in, x), expanded(in, y))
	case multiply:
		overflow = multiplyAll(results, expanded(in, x), expanded(in, y))
	case divide:
		if slices.Contains(y.Values, 0) {
			return nil, errByZero
		}
		for i := range results {
			results[i] = x.At(i) / y.At(i)
			overflow |= results[i] & x.At(i) & y.At(i)
		}
	}
	if !xFits || !yFits || overflow < 0 || !d.holds(results, 1) {
		return nil, errOverflow
	}
	return numeric.Store(in.Arena, d.result, vector.Of(results...)), nil
}

// expanded returns a value for each row. Filling in a constant is quicker than telling it apart in the loops.
func expanded(in *function.Input, o numeric.Operand[int64]) []int64 {
	if o.IsConstant() {
		return vector.Fill(in.Arena, o.Values[0], in.Rows)
	}
	return o.Values
}

// addAll and its like return a negative number if a result overflowed.
func addAll(results, xs, ys []int64) (overflow int64) {
	xs, ys = xs[:len(results)], ys[:len(results)]
	for i, x := range xs {
		sum := x + ys[i]
		results[i], overflow = sum, overflow|(x^sum)&(ys[i]^sum)
	}
	return overflow
}

func subtractAll(results, xs, ys []int64) (overflow int64) {
	xs, ys = xs[:len(results)], ys[:len(results)]
	for i, x := range xs {
		difference := x - ys[i]
		results[i], overflow = difference, overflow|(x^ys[i])&(x^difference)
	}
	return overflow
}

// multiplyAll looks for an overflow only if a factor is negative, or the factors' lengths allow one.
func multiplyAll(results, xs, ys []int64) (overflow int64) {
	xs, ys = xs[:len(results)], ys[:len(results)]
	var xBits, yBits int64
	for i, x := range xs {
		results[i], xBits, yBits = x*ys[i], xBits|x, yBits|ys[i]
	}
	if bits.Len64(uint64(xBits))+bits.Len64(uint64(yBits)) < 64 {
		return 0
	}
	for i, x := range xs {
		_, excess := multiplyChecked(x, ys[i])
		overflow |= excess | -excess
	}
	return overflow
}

// multiplyChecked returns x*y, and an excess that is 0 unless that overflowed.
func multiplyChecked(x, y int64) (product, excess int64) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), int64(high) - x>>63&y - y>>63&x - int64(low)>>63
}

// holds reports whether the result's storage holds each of the values times unit.
func (d decimals) holds(values []int64, unit int64) bool {
	limit := int64(math.MaxInt64) >> (64 - 8*d.result.Width())
	if limit/unit == math.MaxInt64 {
		return true
	}
	least, greatest := simd.MinMax(values)
	return least >= (-limit-1)/unit && greatest <= limit/unit
}

// operand returns one side, shifted. As in ClickHouse, an integer that is too wide is cut.
func (d decimals) operand(in *function.Input, side int) (o numeric.Operand[int64], fits bool) {
	o = numeric.OperandOf[int64](in.Arena, in.Args[side])
	if d.result.Width() < 8 {
		o.Values = numeric.As[int64](in.Arena, numeric.Store(in.Arena, d.result, vector.Of(o.Values...)))
	}
	if d.shifts[side] == 0 {
		return o, true
	}
	unit := int64(math.Pow10(d.shifts[side]))
	shifted := vector.Alloc[int64](in.Arena, len(o.Values))
	trace(shifted, o.Values, line{slope: uint64(unit)})
	fits, o.Values = d.holds(o.Values, unit), shifted
	return o, fits
}

// wideDecimals follows ClickHouse in noticing the overflow of sums, but not that of products.
func wideDecimals[T wide.Int128 | wide.Int256](in *function.Input, d decimals) (vector.Vector, error) {
	x, y := shiftedWide[T](in, 0, d.shifts[0]), shiftedWide[T](in, 1, d.shifts[1])
	results, ok := function.Results[T](in), true
	for i := range results {
		switch d.op {
		case add:
			results[i], ok = wide.AddChecked(x.At(i), y.At(i))
		case subtract:
			results[i], ok = wide.SubChecked(x.At(i), y.At(i))
		case multiply:
			results[i] = wide.Mul(x.At(i), y.At(i))
		case divide:
			if wide.Sign(y.At(i)) == 0 {
				return nil, errByZero
			}
			results[i], _ = wide.DivMod(x.At(i), y.At(i))
		}
		if !ok {
			return nil, errOverflow
		}
	}
	return vector.Of(results...), nil
}

func shiftedWide[T wide.Int128 | wide.Int256](in *function.Input, side, shift int) numeric.Operand[T] {
	o := numeric.WideOperandOf[T](in.Arena, in.Args[side])
	if shift > 0 {
		unit, shifted := wide.Pow10[T](shift), vector.Alloc[T](in.Arena, len(o.Values))
		for i, value := range o.Values {
			shifted[i] = wide.Mul(value, unit)
		}
		o.Values = shifted
	}
	return o
}
