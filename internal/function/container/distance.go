package container

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// A metric is a way to measure a vector: as a loop for arrays, and as a formula for tuples.
type metric struct {
	name    string
	between func(x, y []float64) float64
	ofTuple func(b *function.Binding, tuple function.Term) function.Term
}

func distanceFunctions() []function.Def {
	defs := []function.Def{
		define("dotProduct scalarProduct arrayDotProduct", 2, 2, 0, bindDotProduct, "The sum of the products of two arrays or tuples."),
		define("cosineDistance distanceCosine", 2, 2, function.AnyCase, bindCosine, "1 minus the cosine of the angle between two arrays or tuples."),
		define("LpNorm normLp", 2, 2, function.AnyCase, bindMinkowski, "The p-norm of an array or tuple."),
		define("LpDistance distanceLp", 3, 3, function.AnyCase, bindMinkowski, "The p-norm of the difference of two arrays or tuples."),
		define("LpNormalize normalizeLp", 2, 2, function.AnyCase, bindNormalize("LpNorm"), "A tuple divided by its p-norm."),
		define("L1Normalize normalizeL1", 1, 1, function.AnyCase, bindNormalize("L1Norm"), "A tuple divided by that norm."),
		define("L2Normalize normalizeL2", 1, 1, function.AnyCase, bindNormalize("L2Norm"), "A tuple divided by that norm."),
		define("LinfNormalize normalizeLinf", 1, 1, function.AnyCase, bindNormalize("LinfNorm"), "A tuple divided by that norm."),
	}
	for _, m := range []metric{
		{"L1", manhattan, func(b *function.Binding, t function.Term) function.Term { return combine(b, "plus", "abs", t) }},
		{"L2", func(x, y []float64) float64 { return math.Sqrt(squaredDistance(x, y)) },
			func(b *function.Binding, t function.Term) function.Term {
				return b.Apply("sqrt", b.Apply("dotProduct", t, t))
			}},
		{"L2Squared", squaredDistance, func(b *function.Binding, t function.Term) function.Term { return b.Apply("dotProduct", t, t) }},
		{"Linf", chebyshev, func(b *function.Binding, t function.Term) function.Term { return combine(b, "max2", "abs", t) }},
	} {
		defs = append(defs,
			define(m.name+"Norm norm"+m.name, 1, 1, function.AnyCase, m.bind, "That norm of an array or tuple."),
			define(m.name+"Distance distance"+m.name, 2, 2, function.AnyCase, m.bind, "That distance between two arrays or tuples."))
	}
	return defs
}

func manhattan(x, y []float64) (sum float64) {
	for i, value := range x {
		sum += math.Abs(value - y[i])
	}
	return sum
}

func squaredDistance(x, y []float64) (sum float64) {
	for i, value := range x {
		sum += (value - y[i]) * (value - y[i])
	}
	return sum
}

func chebyshev(x, y []float64) (greatest float64) {
	for i, value := range x {
		if gap := math.Abs(value - y[i]); gap > greatest {
			greatest = gap
		}
	}
	return greatest
}

func dot[T int64 | float64](x, y []T) (sum T) {
	for i, value := range x {
		sum += value * y[i]
	}
	return sum
}

func cosine(x, y []float64) float64 {
	var xx, xy, yy float64
	for i, value := range x {
		xx, xy, yy = xx+value*value, xy+value*y[i], yy+y[i]*y[i]
	}
	return 1 - xy/math.Sqrt(xx*yy)
}

// combine applies one function to each field of a tuple, and joins the results with another.
func combine(b *function.Binding, join, each string, tuple function.Term) function.Term {
	if !b.Require(tuple.Type.Kind == types.KindTuple && len(tuple.Type.Elems) > 0) {
		return tuple
	}
	fields := tuple.Fields()
	result := b.Apply(each, fields[0])
	for _, field := range fields[1:] {
		result = b.Apply(join, result, b.Apply(each, field))
	}
	return result
}

// measured returns the function of one or two arrays of numbers. A missing second one is all zeros.
func measured[T int64 | float64](result *types.Type, of func(x, y []T) T) *function.Impl {
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		lists, results := listsOf(in), function.Results[T](in)
		x := numeric.As[T](in.Arena, lists[0].elems)
		var y []T
		if len(lists) == 2 {
			y = numeric.As[T](in.Arena, lists[1].elems)
		} else {
			y = vector.Zeros[T](in.Arena, len(x))
		}
		for row := range results {
			from, to := lists[0].span(row)
			start, end := lists[len(lists)-1].span(row)
			if to-from != end-start {
				return nil, errLengths
			}
			results[row] = of(x[from:to], y[start:end])
		}
		return numeric.Store(in.Arena, result, vector.Of(results...)), nil
	}}
}

// distanceType checks for arrays of numbers, and returns the float that their distance is.
func distanceType(b *function.Binding, elems []*types.Type) *types.Type {
	for _, elem := range elems {
		b.Require(elem.IsNative())
	}
	if common, err := types.Common(elems...); err == nil && common.IsFloat() && common.Width() <= 4 {
		return types.Float32
	}
	return types.Float64
}

func (m metric) bind(b *function.Binding) (*function.Impl, error) {
	switch {
	case b.Type(0).Kind != types.KindTuple:
		return measured(distanceType(b, elemsOf(b)), m.between), nil
	case len(b.Args) == 1:
		return m.ofTuple(b, b.Term(0)).Impl(), nil
	}
	return m.ofTuple(b, b.Apply("minus", b.Terms()...)).Impl(), nil
}

func bindCosine(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind != types.KindTuple {
		return measured(distanceType(b, elemsOf(b)), cosine), nil
	}
	lengths := b.Apply("multiply", b.Apply("L2Norm", b.Term(0)), b.Apply("L2Norm", b.Term(1)))
	one := function.Literal(types.UInt8, vector.Of[uint8](1))
	return b.Apply("minus", one, b.Apply("divide", b.Apply("dotProduct", b.Terms()...), lengths)).Impl(), nil
}

func bindDotProduct(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind == types.KindTuple {
		return combine(b, "plus", "identity", b.Apply("tupleMultiply", b.Terms()...)).Impl(), nil
	}
	x, y := elemOf(b, 0), elemOf(b, 1)
	switch {
	case !x.IsNative() || !y.IsNative():
		return nil, function.ErrTypes
	case x.IsInteger() && y.IsInteger():
		return measured(types.Integer(x.IsSigned() || y.IsSigned(), min(2*max(x.Width(), y.Width()), 8)), dot[int64]), nil
	case x.Equal(y) && x.Width() <= 4:
		return measured(types.Float32, dot[float64]), nil
	}
	return measured(types.Float64, dot[float64]), nil
}

func bindNormalize(norm string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		return b.Apply("tupleDivideByNumber", b.Term(0), b.Apply(norm, b.Terms()...)).Impl(), nil
	}
}

func bindMinkowski(b *function.Binding) (*function.Impl, error) {
	last := len(b.Args) - 1
	p, terms := b.ConstFloat(last), b.Terms()
	if !(1 <= p && p < math.Inf(1)) {
		return nil, errors.New("p must be finite and at least 1")
	}
	if b.Type(0).Kind == types.KindTuple {
		for i, tuple := range terms[:last] {
			b.Require(tuple.Type.Kind == types.KindTuple)
			terms[i] = b.Convert(b.Apply("array", tuple.Fields()...), types.Array(types.Float64))
		}
		return b.Apply(b.Name, terms...).Impl(), nil
	}
	impl := measured(distanceType(b, []*types.Type{elemOf(b, 0), elemOf(b, last-1)}), func(x, y []float64) (sum float64) {
		for i, value := range x {
			sum += math.Pow(math.Abs(value-y[i]), p)
		}
		return math.Pow(sum, 1/p)
	})
	return &function.Impl{Type: impl.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		in.Args = in.Args[:last]
		return impl.Kernel(in)
	}}, nil
}
