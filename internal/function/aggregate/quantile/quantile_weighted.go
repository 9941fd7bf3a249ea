package quantile

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// reach returns the first position at which the running sum of weights is at least the given one.
func reach(weights []uint64, sum float64) int {
	var running uint64
	for i, weight := range weights {
		if running += weight; float64(running) >= sum {
			return i
		}
	}
	return len(weights) - 1
}

// reaching returns, for each list of a tally and each level, the row at which its weights reach the level, or noRow.
func reaching(a *vector.Arena, t aggregate.Tally, levels []float64) []uint32 {
	rows := vector.Fill(a, uint32(noRow), (len(t.Offsets)-1)*len(levels))
	for i, weights := range aggregate.Spans(t.Offsets, vector.Values[uint64](a, t.Weights)) {
		for k := 0; k < len(levels) && len(weights) > 0; k++ {
			rows[i*len(levels)+k] = uint32(t.Offsets[i] + reach(weights, math.Ceil(levels[k]*float64(simd.Sum(weights)))))
		}
	}
	return rows
}

func bindExactWeighted(b *aggregate.Binding, levels []float64) *aggregate.Func {
	value := quantileType(b, b.Args[0], true)
	return withoutNaN(b.StoredTally(value, value, b.WeightType(), aggregate.NumberHash, func(a *vector.Arena, t aggregate.Tally) vector.Vector {
		return takeOrNone(value, t.Values, reaching(a, t, levels))
	}), value)
}

// bindBFloat16 tallies the upper 16 bits of each value as a Float32.
func bindBFloat16(b *aggregate.Binding, levels []float64) *aggregate.Func {
	result := quantileType(b, types.Float64, false)
	f := b.StoredTally(result, types.UInt16, b.WeightType(), aggregate.LowWord, func(a *vector.Arena, t aggregate.Tally) vector.Vector {
		values, order := vector.Alloc[float64](a, t.Values.Len()), vector.Sequence(a, t.Values.Len())
		for i, upper := range vector.Values[uint16](a, t.Values) {
			values[i] = float64(math.Float32frombits(uint32(upper) << 16))
		}
		t.Values = vector.Of(values...)
		for _, rows := range aggregate.Spans(t.Offsets, order) {
			aggregate.SortRows(t.Values, rows)
		}
		t.Values, t.Weights = t.Values.Take(a, order), t.Weights.Take(a, order)
		return aggregate.FromFloats(a, result, aggregate.ToFloats(a, takeOrNone(types.Float64, t.Values, reaching(a, t, levels))))
	})
	return withoutNaN(f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		args, uppers := slices.Clone(in.Args), vector.Alloc[uint16](in.Arena, in.Rows)
		for i, x := range aggregate.ToFloats(in.Arena, args[0]) {
			uppers[i] = uint16(math.Float32bits(float32(x)) >> 16)
		}
		args[0] = vector.Of(uppers...)
		return in.With(args...), nil
	}), b.Args[0])
}

func bindAmongRepeats(b *aggregate.Binding, levels []float64) *aggregate.Func {
	return weighing(b, quantileType(b, types.Float64, true), b.WeightType(), levels, math.NaN(), AmongRepeats)
}

func bindBetweenMiddles(b *aggregate.Binding, levels []float64) *aggregate.Func {
	return weighing(b, quantileType(b, b.Args[0], true), b.WeightType(), levels, math.NaN(), BetweenMiddles)
}

func bindPrometheus(b *aggregate.Binding, levels []float64) *aggregate.Func {
	b.Require(b.Args[0].IsFloat() && b.Args[0].IsNative())
	if !b.Args[1].IsFloat() {
		return weighing(b, b.Args[0], b.WeightType(), levels, 0, InBuckets)
	}
	b.Convert(1, types.Float64)
	return weighing(b, b.Args[0], types.Float64, levels, 0, InBuckets)
}

// weighing binds a quantile that is computed in floats from a tally, and is ifNone of no values.
func weighing(b *aggregate.Binding, result, weight *types.Type, levels []float64, ifNone float64, at func(values, weights []float64, level float64) float64) *aggregate.Func {
	return withoutNaN(b.StoredTally(result, b.Args[0], weight, aggregate.NumberHash, func(a *vector.Arena, t aggregate.Tally) vector.Vector {
		results, weights := vector.Fill(a, ifNone, (len(t.Offsets)-1)*len(levels)), aggregate.ToFloats(a, t.Weights)
		for i, values := range aggregate.Spans(t.Offsets, aggregate.ToFloats(a, t.Values)) {
			for k := 0; k < len(levels) && len(values) > 0; k++ {
				results[i*len(levels)+k] = at(values, weights[t.Offsets[i]:t.Offsets[i+1]], levels[k])
			}
		}
		return aggregate.FromFloats(a, result, results)
	}), b.Args[0])
}
