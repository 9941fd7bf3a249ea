package aggregate

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/quantile"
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
func reaching(a *vector.Arena, t tally, levels []float64) []uint32 {
	rows := vector.Fill(a, uint32(noRow), (len(t.offsets)-1)*len(levels))
	for i, weights := range spans(t.offsets, vector.Values[uint64](a, t.weights)) {
		for k := 0; k < len(levels) && len(weights) > 0; k++ {
			rows[i*len(levels)+k] = uint32(t.offsets[i] + reach(weights, math.Ceil(levels[k]*float64(simd.Sum(weights)))))
		}
	}
	return rows
}

func bindExactWeighted(b *binding, levels []float64) *Func {
	value := b.quantileType(b.args[0], true)
	return withoutNaN(b.storedTally(value, value, b.weightType(), numberHash, func(a *vector.Arena, t tally) vector.Vector {
		return takeOrNone(value, t.values, reaching(a, t, levels))
	}), value)
}

// bindBFloat16 tallies the upper 16 bits of each value as a Float32.
func bindBFloat16(b *binding, levels []float64) *Func {
	result := b.quantileType(types.Float64, false)
	f := b.storedTally(result, types.UInt16, b.weightType(), lowWord, func(a *vector.Arena, t tally) vector.Vector {
		values, order := vector.Alloc[float64](a, t.values.Len()), vector.Sequence(a, t.values.Len())
		for i, upper := range vector.Values[uint16](a, t.values) {
			values[i] = float64(math.Float32frombits(uint32(upper) << 16))
		}
		t.values = vector.Of(values...)
		for _, rows := range spans(t.offsets, order) {
			sortRows(t.values, rows)
		}
		t.values, t.weights = t.values.Take(a, order), t.weights.Take(a, order)
		return fromFloats(a, result, toFloats(a, takeOrNone(types.Float64, t.values, reaching(a, t, levels))))
	})
	return withoutNaN(f.preparing(func(in *Input) (*Input, error) {
		args, uppers := slices.Clone(in.Args), vector.Alloc[uint16](in.Arena, in.Rows)
		for i, x := range toFloats(in.Arena, args[0]) {
			uppers[i] = uint16(math.Float32bits(float32(x)) >> 16)
		}
		args[0] = vector.Of(uppers...)
		return in.with(args...), nil
	}), b.args[0])
}

func bindAmongRepeats(b *binding, levels []float64) *Func {
	return b.weighing(b.quantileType(types.Float64, true), b.weightType(), levels, math.NaN(), quantile.AmongRepeats)
}

func bindBetweenMiddles(b *binding, levels []float64) *Func {
	return b.weighing(b.quantileType(b.args[0], true), b.weightType(), levels, math.NaN(), quantile.BetweenMiddles)
}

func bindPrometheus(b *binding, levels []float64) *Func {
	b.require(b.args[0].IsFloat() && b.args[0].IsNative())
	if !b.args[1].IsFloat() {
		return b.weighing(b.args[0], b.weightType(), levels, 0, quantile.InBuckets)
	}
	b.convert(1, types.Float64)
	return b.weighing(b.args[0], types.Float64, levels, 0, quantile.InBuckets)
}

// weighing binds a quantile that is computed in floats from a tally, and is ifNone of no values.
func (b *binding) weighing(result, weight *types.Type, levels []float64, ifNone float64, at func(values, weights []float64, level float64) float64) *Func {
	return withoutNaN(b.storedTally(result, b.args[0], weight, numberHash, func(a *vector.Arena, t tally) vector.Vector {
		results, weights := vector.Fill(a, ifNone, (len(t.offsets)-1)*len(levels)), toFloats(a, t.weights)
		for i, values := range spans(t.offsets, toFloats(a, t.values)) {
			for k := 0; k < len(levels) && len(values) > 0; k++ {
				results[i*len(levels)+k] = at(values, weights[t.offsets[i]:t.offsets[i+1]], levels[k])
			}
		}
		return fromFloats(a, result, results)
	}), b.args[0])
}
