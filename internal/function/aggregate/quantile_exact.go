package aggregate

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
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
