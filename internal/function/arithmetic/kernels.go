package arithmetic

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func (op operator) floatKernel(result *types.Type) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		return numeric.Store(in.Arena, result, vector.Of(compute[float64](in, op)...)), nil
	}
}

func (op operator) integerKernel(result *types.Type) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		if result.Width() > 8 {
			return numeric.Store(in.Arena, result, vector.Of(computeWide(in, op)...)), nil
		}
		for side, arg := range in.Args {
			if constant, ok := arg.(*vector.Const); ok {
				line := op.lineOf(side, numeric.As[uint64](in.Arena, constant.Value)[0])
				return line.apply(in.Arena, result, in.Args[1-side]), nil
			}
		}
		return numeric.Store(in.Arena, result, vector.Of(compute[uint64](in, op)...)), nil
	}
}

func compute[T uint64 | float64](in *function.Input, op operator) []T {
	x, y := numeric.OperandOf[T](in.Arena, in.Args[0]), numeric.OperandOf[T](in.Arena, in.Args[1])
	results := function.Results[T](in)
	simd.Pairwise(results, x.Values, y.Values, simd.Operation(op))
	return results
}

func computeWide(in *function.Input, op operator) []wide.Int256 {
	return pairwise(in, [...]func(x, y wide.Int256) wide.Int256{add: wide.Add[wide.Int256], subtract: wide.Sub[wide.Int256], multiply: wide.Mul[wide.Int256]}[op])
}

func pairwise(in *function.Input, f func(x, y wide.Int256) wide.Int256) []wide.Int256 {
	x, y := numeric.WideOperandOf[wide.Int256](in.Arena, in.Args[0]), numeric.WideOperandOf[wide.Int256](in.Arena, in.Args[1])
	results := function.Results[wide.Int256](in)
	for i := range results {
		results[i] = f(x.At(i), y.At(i))
	}
	return results
}

// A line is x*slope + offset, wrapping around. Adding, subtracting or multiplying by a constant
// is a line, and takes one pass from the column's type to the result's.
type line struct{ slope, offset uint64 }

func (op operator) lineOf(side int, constant uint64) line {
	switch {
	case op == multiply:
		return line{constant, 0}
	case op == add:
		return line{1, constant}
	case side == 0:
		return line{math.MaxUint64, constant}
	}
	return line{1, -constant}
}

func (l line) apply(a *vector.Arena, result *types.Type, v vector.Vector) vector.Vector {
	empty := vector.New(result).(vector.Raw)
	switch v = vector.Unwrap(a, v); result.Width() {
	case 2:
		return empty.FromData(view.Bytes(lineTo[uint16](a, l, v)))
	case 4:
		return empty.FromData(view.Bytes(lineTo[uint32](a, l, v)))
	}
	return empty.FromData(view.Bytes(lineTo[uint64](a, l, v)))
}

func lineTo[R uint16 | uint32 | uint64](a *vector.Arena, l line, v vector.Vector) []R {
	results := vector.Alloc[R](a, v.Len())
	switch v := v.(type) {
	case *vector.Fixed[uint8]:
		trace(results, v.Values, l)
	case *vector.Fixed[uint16]:
		trace(results, v.Values, l)
	case *vector.Fixed[int16]:
		trace(results, v.Values, l)
	case *vector.Fixed[uint32]:
		trace(results, v.Values, l)
	case *vector.Fixed[int32]:
		trace(results, v.Values, l)
	default:
		trace(results, numeric.As[uint64](a, v), l)
	}
	return results
}

func trace[R, T vector.Integer](results []R, values []T, l line) {
	slope, offset := R(l.slope), R(l.offset)
	results = results[:len(values)]
	for i, value := range values {
		results[i] = R(value)*slope + offset
	}
}
