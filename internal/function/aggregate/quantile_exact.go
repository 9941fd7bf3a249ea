package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// atLevel returns the position of a quantile among n sorted values.
func atLevel(level float64, n int) int { return min(int(level*float64(n)), n-1) }

func lowMedian(level float64, n int) int {
	if level == 0.5 {
		return (n - 1) / 2
	}
	return atLevel(level, n)
}

// keepingAll returns the function that finish makes of all values of its argument that are not NaN.
func keepingAll(b *binding, result *types.Type, finish func(*vector.Arena, *vector.Array) vector.Vector) *Func {
	t := b.args[0]
	f := listRule{item: t, limit: unlimited, finish: finish}.returning(result)
	return withoutNaN(b.storedAs(f, listForm(t, wire.Binary(t))), t)
}

func exactly(position func(level float64, n int) int) func(*binding, []float64) *Func {
	return func(b *binding, levels []float64) *Func {
		t := b.quantileType(b.args[0], true)
		return keepingAll(b, t, func(a *vector.Arena, lists *vector.Array) vector.Vector {
			return ranked(a, t, lists, len(levels), func(k, n int) int { return position(levels[k], n) })
		})
	}
}

// ranked returns count values from each list: those that sorting would put at position(k, n)
// of its n. For an empty list they are NaN or zero.
func ranked(a *vector.Arena, t *types.Type, lists *vector.Array, count int, position func(k, n int) int) vector.Vector {
	if t.Width() > 8 {
		rows, order := vector.Fill(a, uint32(noRow), lists.Len()*count), vector.Sequence(a, lists.Elems.Len())
		for i, list := range spans(lists.Offsets, order) {
			sortRows(lists.Elems, list)
			for k := 0; k < count && len(list) > 0; k++ {
				rows[i*count+k] = list[position(k, len(list))]
			}
		}
		return takeOrNone(t, lists.Elems, rows)
	}
	coding, keys := orderCodingOf(t), vector.Alloc[uint64](a, lists.Elems.Len())
	for i, word := range bitsOf(a, lists.Elems) {
		keys[i] = coding.encode(word)
	}
	results, wanted := vector.Fill(a, bitsOf(a, noQuantile(t))[0], lists.Len()*count), make([]int, count)
	for i, list := range spans(lists.Offsets, keys) {
		if len(list) == 0 {
			continue
		}
		for k := range wanted {
			wanted[k] = position(k, len(list))
		}
		slices.Sort(wanted)
		sketch.Select(list, wanted)
		for k := range count {
			results[i*count+k] = coding.decode(list[position(k, len(list))])
		}
	}
	return fromBits(a, t, results)
}

// An orderCoding turns the bits of numbers into unsigned ones that sort alike, and back.
type orderCoding struct {
	sign      uint64 // the sign bit, if there is one
	magnitude uint64 // the other bits, if they count down for negative numbers
}

func orderCodingOf(t *types.Type) (c orderCoding) {
	if t = t.Storage(); !t.IsUnsigned() {
		c.sign = 1 << (8*t.Width() - 1)
	}
	if t.IsFloat() {
		c.magnitude = c.sign - 1
	}
	return c
}

func (c orderCoding) encode(word uint64) uint64 { return c.mirror(word) ^ c.sign }
func (c orderCoding) decode(key uint64) uint64  { return c.mirror(key ^ c.sign) }

func (c orderCoding) mirror(word uint64) uint64 {
	if word&c.sign != 0 {
		word ^= c.magnitude
	}
	return word
}

// noQuantile is the quantile of no values.
func noQuantile(t *types.Type) vector.Vector { return fromFloats(nil, t, []float64{math.NaN()}) }

const noRow = math.MaxUint32

// takeOrNone is Take that gives noQuantile for noRow.
func takeOrNone(t *types.Type, v vector.Vector, rows []uint32) vector.Vector {
	taken, none := vector.New(t), noQuantile(t)
	for _, row := range rows {
		if row == noRow {
			taken.Append(none)
		} else {
			taken.AppendRow(v, int(row))
		}
	}
	return taken
}

func bindInclusive(b *binding, levels []float64) *Func {
	return interpolating(b, levels, func(level float64, n int) float64 { return float64(level*float64(n-1)) + 1 })
}

func bindExclusive(b *binding, levels []float64) *Func {
	b.requireParam(!slices.Contains(levels, 0) && !slices.Contains(levels, 1), "a level must lie between 0 and 1")
	return interpolating(b, levels, func(level float64, n int) float64 { return level * float64(n+1) })
}

// interpolating binds a quantile that may lie between two values. rank counts from 1.
func interpolating(b *binding, levels []float64, rank func(level float64, n int) float64) *Func {
	t := b.quantileType(b.args[0], false)
	return keepingAll(b, types.Float64, func(a *vector.Arena, lists *vector.Array) vector.Vector {
		neighbours := toFloats(a, ranked(a, t, lists, 2*len(levels), func(k, n int) int {
			return min(max(int(rank(levels[k/2], n))+k%2, 1), n) - 1
		}))
		results := vector.Fill(a, math.NaN(), len(neighbours)/2)
		for i := range results {
			list := i / len(levels)
			if n := lists.Offsets[list+1] - lists.Offsets[list]; n > 0 {
				_, fraction := math.Modf(rank(levels[i%len(levels)], n))
				low, high := neighbours[2*i], neighbours[2*i+1]
				if results[i] = low; high != low {
					results[i] += float64(fraction * (high - low))
				}
			}
		}
		return vector.Of(results...)
	})
}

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

func bindExactWeighted(b *binding, levels []float64) *Func {
	value := b.quantileType(b.args[0], true)
	return withoutNaN(tallying(value, value, b.weightType(), true, func(a *vector.Arena, t tally) vector.Vector {
		rows := vector.Fill(a, uint32(noRow), (len(t.offsets)-1)*len(levels))
		for i, weights := range spans(t.offsets, vector.Values[uint64](a, t.weights)) {
			for k := 0; k < len(levels) && len(weights) > 0; k++ {
				rows[i*len(levels)+k] = uint32(t.offsets[i] + reach(weights, math.Ceil(levels[k]*float64(simd.Sum(weights)))))
			}
		}
		return takeOrNone(value, t.values, rows)
	}), value)
}

func bindBFloat16(b *binding, levels []float64) *Func {
	result, cut := b.quantileType(types.Float64, false), &binding{args: []*types.Type{types.Float64}}
	if weight := b.weightType(); weight != nil {
		cut.args = append(cut.args, weight)
	}
	return bindExactWeighted(cut, levels).preparing(func(in *Input) (*Input, error) {
		args := slices.Clone(in.Args)
		args[0] = vector.Of(mapFloats(toFloats(in.Arena, args[0]), func(x float64) float64 {
			return float64(math.Float32frombits(math.Float32bits(float32(x)) &^ 0xffff))
		})...)
		return in.with(args...), nil
	}).finishing(result, func(a *vector.Arena, v vector.Vector) vector.Vector { return fromFloats(a, result, toFloats(a, v)) })
}

// Timings are cut off at longestTiming. Of many, ClickHouse gives those from
// coarseTimings on only to the nearest timingStep.
const (
	longestTiming       = 30000
	coarseTimings       = 1024
	timingStep          = 16
	manyTimings         = 5672
	manyWeightedTimings = 31
)

func bindTiming(b *binding, levels []float64) *Func {
	b.quantileType(nil, false)
	weight, many := b.weightType(), float64(manyTimings)
	if weight != nil {
		many = manyWeightedTimings
	}
	f := tallying(types.Float32, types.UInt16, weight, true, func(a *vector.Arena, t tally) vector.Vector {
		timings := vector.Values[uint16](a, t.values)
		results := vector.Fill(a, float32(math.NaN()), (len(t.offsets)-1)*len(levels))
		for i, weights := range spans(t.offsets, vector.Values[uint64](a, t.weights)) {
			total, timings := float64(simd.Sum(weights)), timings[t.offsets[i]:]
			for k := 0; k < len(levels) && total > 0; k++ {
				timing := timings[reach(weights, min(math.Floor(levels[k]*total)+1, total))]
				if total > many {
					timing = coarsened(timings[reach(weights, max(math.Ceil(levels[k]*total), 1))])
				}
				results[i*len(levels)+k] = float32(timing)
			}
		}
		return vector.Of(results...)
	})
	return f.preparing(func(in *Input) (*Input, error) {
		values := toFloats(in.Arena, in.Args[0])
		timings, mask := vector.Alloc[uint16](in.Arena, in.Rows), vector.Alloc[uint8](in.Arena, in.Rows)
		simd.Compare(mask, values, simd.GreaterOrEqual, 0)
		for i, value := range values {
			timings[i] = uint16(min(value, longestTiming))
		}
		return in.with(append([]vector.Vector{vector.Of(timings...)}, in.Args[1:]...)...).where(mask), nil
	})
}

// coarsened returns the value that stands for a timing's step: its start, moved by a hash
// (Thomas Wang's) so that results do not all look round.
func coarsened(timing uint16) uint16 {
	if timing < coarseTimings || timing == longestTiming {
		return timing
	}
	step := uint64(timing-coarseTimings) / timingStep
	hash := ^step + step<<18
	hash = (hash ^ bits.RotateLeft64(hash, -31)) * 21
	hash = (hash ^ bits.RotateLeft64(hash, -11)) * 65
	hash ^= bits.RotateLeft64(hash, -22)
	return uint16(coarseTimings + step*timingStep + hash%timingStep - timingStep/2)
}
