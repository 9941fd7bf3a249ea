package maths

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func midpointDefs() []function.Def {
	const flags = function.AnyCase | function.OwnNulls
	return []function.Def{
		{Names: "midpoint", Doc: "The mean of the numbers or times that are not NULL, in their common type.", Arity: function.Arity{1, function.Many}, Flags: flags, Bind: bindMidpoint},
		{Names: "avg2", Doc: "The midpoint of two values.", Arity: function.Arity{2, 2}, Flags: flags, Bind: bindMidpoint},
	}
}

func bindMidpoint(b *function.Binding) (*function.Impl, error) {
	result, err := types.Common(b.Types()...)
	if err != nil {
		return nil, err
	}
	if result.IsNull() {
		return b.Term(0).Impl(), nil
	}
	t := result.Bare()
	b.Require(t.IsNumber() || t.IsDate() || t.IsDateTime() || t.IsTime())
	for i := range b.Args {
		b.Cast(i, result)
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		a, counts := in.Arena, vector.Zeros[int64](in.Arena, in.Rows)
		values, present := make([]vector.Vector, len(in.Args)), make([][]uint32, len(in.Args))
		for i, arg := range in.Args {
			values[i], present[i] = presentRows(a, arg)
			for _, row := range present[i] {
				counts[row]++
			}
		}
		var means vector.Vector
		if t.IsFloat() {
			means = floatMeans(a, values, present, counts)
		} else {
			means = integerMeans(a, values, present, counts, t.Storage().IsSigned())
		}
		if means = numeric.Store(a, t, means); !result.IsNullable() {
			return means, nil
		}
		nulls := function.Results[uint8](in)
		simd.Compare(nulls, counts, simd.Equal, 0)
		return &vector.Nullable{Nulls: nulls, Values: means}, nil
	}}, nil
}

func presentRows(a *vector.Arena, v vector.Vector) (values vector.Vector, rows []uint32) {
	values, nulls := vector.SplitNulls(a, v)
	if nulls == nil {
		return values, vector.Sequence(a, v.Len())
	}
	mask := vector.Alloc[uint8](a, len(nulls))
	simd.Not(mask, nulls)
	return values, vector.Select(a, mask)
}

func floatMeans(a *vector.Arena, args []vector.Vector, present [][]uint32, counts []int64) vector.Vector {
	sums := vector.Zeros[float64](a, len(counts))
	for i, arg := range args {
		values := numeric.As[float64](a, arg)
		for _, row := range present[i] {
			sums[row] += values[row]
		}
	}
	for row, count := range counts {
		sums[row] /= float64(count)
	}
	return vector.Of(sums...)
}

// integerMeans rounds towards zero.
func integerMeans(a *vector.Arena, args []vector.Vector, present [][]uint32, counts []int64, signed bool) vector.Vector {
	sums := vector.Zeros[wide.Int256](a, len(counts))
	for i, arg := range args {
		values := numeric.Wides[wide.Int256](a, arg)
		for _, row := range present[i] {
			sums[row] = wide.Add(sums[row], values[row])
		}
	}
	for row, count := range counts {
		if divisor := wide.FromInt64[wide.Int256](max(count, 1)); signed {
			sums[row], _ = wide.DivMod(sums[row], divisor)
		} else {
			mean, _ := wide.DivMod(wide.Uint256(sums[row]), wide.Uint256(divisor))
			sums[row] = wide.Int256(mean)
		}
	}
	return vector.Of(sums...)
}
