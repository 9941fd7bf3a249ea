package arithmetic

import (
	"math/big"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// unary returns the kernel that applies whichever of three loops suits t.
func unary(t, result *types.Type, floats func(dst, src []float64), words func(dst, src []int64), each func(wide.Int256) wide.Int256) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		switch a := in.Arena; {
		case t.IsFloat():
			results := function.Results[float64](in)
			floats(results, numeric.As[float64](a, in.Args[0]))
			return numeric.Store(a, result, vector.Of(results...)), nil
		case t.Width() <= 8:
			results := function.Results[int64](in)
			words(results, numeric.As[int64](a, in.Args[0]))
			return numeric.Store(a, result, vector.Of(results...)), nil
		}
		results := function.Results[wide.Int256](in)
		for i, value := range numeric.Wides[wide.Int256](in.Arena, in.Args[0]) {
			results[i] = each(value)
		}
		return numeric.Store(in.Arena, result, vector.Of(results...)), nil
	}
}

func negateAll[T int64 | float64](dst, src []T) {
	for i, value := range src {
		dst[i] = -value
	}
}

func bindNegate(b *function.Binding) (*function.Impl, error) {
	t, result := b.Type(0), b.Type(0)
	switch {
	case t.Kind == types.KindTuple:
		return fieldwise("negate")(b)
	case t.IsUnsigned():
		result = types.Integer(true, doubled(t.Width()))
	case !t.IsNumber() && t.Kind != types.KindInterval || t.Kind == types.KindBFloat16:
		return nil, function.ErrTypes
	}
	impl := &function.Impl{Type: result, Kernel: unary(t, result, negateAll, negateAll, wide.Neg)}
	if impl.Monotonic = unlessNaN(function.Decreasing, t); !t.IsFloat() {
		impl.Monotonic = unlessWrapped(function.Decreasing, t, result, func(x *big.Int) *big.Int { return x.Neg(x) })
	}
	return impl, nil
}

func absAll[T int64 | float64](dst, src []T) {
	for i, value := range src {
		dst[i] = max(value, -value)
	}
}

func bindAbs(b *function.Binding) (*function.Impl, error) {
	t, result := b.Type(0), b.Type(0)
	switch {
	case t.IsUnsigned():
		return &function.Impl{Type: t.Storage(), Kernel: function.First, Monotonic: function.Always(function.Increasing)}, nil
	case t.IsSigned():
		result = types.Integer(false, t.Width())
	case !t.IsNumber():
		return nil, function.ErrTypes
	}
	follows := func(low, high vector.Vector) function.Direction {
		switch {
		case isNaN(low) || isNaN(high):
		case low != nil && numeric.As[float64](nil, low)[0] >= 0:
			return function.Increasing
		case high == nil || numeric.As[float64](nil, high)[0] > 0:
		case isDecimal(t):
			return unlessWrapped(function.Decreasing, t, t, func(x *big.Int) *big.Int { return x.Neg(x) })(low, high)
		default:
			return function.Decreasing
		}
		return function.NotMonotonic
	}
	return &function.Impl{Type: result, Kernel: unary(t, result, absAll, absAll, wide.Abs), Monotonic: follows}, nil
}

func bindSign(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).IsNumber())
	return &function.Impl{Type: types.Int8, Monotonic: unlessNaN(function.Increasing, b.Type(0)), Kernel: func(in *function.Input) (vector.Vector, error) {
		signs := function.Results[int8](in)
		for i, value := range numeric.As[float64](in.Arena, in.Args[0]) {
			signs[i] = int8(numeric.Flag(value != 0)) - 2*int8(numeric.Flag(value < 0))
		}
		return vector.Of(signs...), nil
	}}, nil
}
