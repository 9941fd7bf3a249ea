package quantile

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/collect"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// atLevel returns the position of a quantile among n sorted values.
func atLevel(level float64, n int) int { return min(int(level*float64(n)), n-1) }

func lowMedian(level float64, n int) int {
	if level == 0.5 {
		return (n - 1) / 2
	}
	return atLevel(level, n)
}

// A ranking asks for count values of each group: those that sorting would put at position(k, n) of its n.
type ranking struct {
	count    int
	position func(k, n int) int
	// finish, unless nil, makes the results from these values, and from offsets that tell the groups' sizes.
	finish func(a *vector.Arena, picked vector.Vector, offsets []int) vector.Vector
}

// keepingAll returns the function that ranks all values of its argument that are not NaN.
func keepingAll(b *aggregate.Binding, result *types.Type, r ranking) *aggregate.Func {
	t := b.Args[0]
	if r.finish == nil {
		r.finish = func(_ *vector.Arena, picked vector.Vector, _ []int) vector.Vector { return picked }
	}
	if storage := t.Storage(); storage != nil && storage.Width() <= 8 && !b.Stored { // a stored state has its values in their first order
		return withoutNaN(&aggregate.Func{Type: result, New: func(account *memory.Account) aggregate.States { return newKeyLists(account, t, r) }}, t)
	}
	f := collect.ListRule{Item: t, Limit: aggregate.Unlimited, Finish: func(a *vector.Arena, lists *vector.Array) vector.Vector {
		return r.finish(a, ranked(a, t, lists, r.count, r.position), lists.Offsets)
	}}.Returning(result)
	return withoutNaN(b.StoredAs(f, aggregate.ListForm(t, wire.Binary(t))), t)
}

func exactly(position func(level float64, n int) int) func(*aggregate.Binding, []float64) *aggregate.Func {
	return func(b *aggregate.Binding, levels []float64) *aggregate.Func {
		return keepingAll(b, quantileType(b, b.Args[0], true), ranking{count: len(levels), position: func(k, n int) int { return position(levels[k], n) }})
	}
}

// ranked returns count values from each list: those that sorting would put at position(k, n)
// of its n. For an empty list they are NaN or zero.
func ranked(a *vector.Arena, t *types.Type, lists *vector.Array, count int, position func(k, n int) int) vector.Vector {
	if t.Width() > 8 {
		rows, order := vector.Fill(a, uint32(noRow), lists.Len()*count), vector.Sequence(a, lists.Elems.Len())
		for i, list := range aggregate.Spans(lists.Offsets, order) {
			aggregate.SortRows(lists.Elems, list)
			for k := 0; k < count && len(list) > 0; k++ {
				rows[i*count+k] = list[position(k, len(list))]
			}
		}
		return takeOrNone(t, lists.Elems, rows)
	}
	coding, keys := aggregate.OrderCodingOf(t), vector.Alloc[uint64](a, lists.Elems.Len())
	for i, word := range aggregate.BitsOf(a, lists.Elems) {
		keys[i] = coding.Encode(word)
	}
	results, wanted := vector.Fill(a, aggregate.BitsOf(a, noQuantile(t))[0], lists.Len()*count), make([]int, count)
	for i, list := range aggregate.Spans(lists.Offsets, keys) {
		if len(list) == 0 {
			continue
		}
		for k := range wanted {
			wanted[k] = position(k, len(list))
		}
		sketch.Pick(results[i*count:], list, wanted)
		coding.DecodeAll(results[i*count:][:count])
	}
	return aggregate.FromBits(a, t, results)
}

// noQuantile is the quantile of no values.
func noQuantile(t *types.Type) vector.Vector {
	return aggregate.FromFloats(nil, t, []float64{math.NaN()})
}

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

func bindInclusive(b *aggregate.Binding, levels []float64) *aggregate.Func {
	return interpolating(b, levels, func(level float64, n int) float64 { return float64(level*float64(n-1)) + 1 })
}

func bindExclusive(b *aggregate.Binding, levels []float64) *aggregate.Func {
	b.RequireParam(!slices.Contains(levels, 0) && !slices.Contains(levels, 1), "a level must lie between 0 and 1")
	return interpolating(b, levels, func(level float64, n int) float64 { return level * float64(n+1) })
}

// interpolating binds a quantile that may lie between two values. rank counts from 1.
func interpolating(b *aggregate.Binding, levels []float64, rank func(level float64, n int) float64) *aggregate.Func {
	quantileType(b, b.Args[0], false)
	position := func(k, n int) int { return min(max(int(rank(levels[k/2], n))+k%2, 1), n) - 1 }
	return keepingAll(b, types.Float64, ranking{2 * len(levels), position, func(a *vector.Arena, picked vector.Vector, offsets []int) vector.Vector {
		neighbours := aggregate.ToFloats(a, picked)
		results := vector.Fill(a, math.NaN(), len(neighbours)/2)
		for i := range results {
			list := i / len(levels)
			if n := offsets[list+1] - offsets[list]; n > 0 {
				_, fraction := math.Modf(rank(levels[i%len(levels)], n))
				low, high := neighbours[2*i], neighbours[2*i+1]
				if results[i] = low; high != low {
					results[i] += float64(fraction * (high - low))
				}
			}
		}
		return vector.Of(results...)
	}})
}

// keyLists holds each group's numbers side by side, as keys of their own width, where they are ranked without a copy.
type keyLists[K sketch.Word] struct {
	ranking
	account *memory.Account
	item    *types.Type
	coding  aggregate.OrderCoding
	groups  [][]K
	held    int // keys in all
}

func newKeyLists(account *memory.Account, t *types.Type, r ranking) aggregate.States {
	switch coding := aggregate.OrderCodingOf(t); t.Storage().Width() {
	case 1:
		return &keyLists[uint8]{ranking: r, account: account, item: t, coding: coding}
	case 2:
		return &keyLists[uint16]{ranking: r, account: account, item: t, coding: coding}
	case 4:
		return &keyLists[uint32]{ranking: r, account: account, item: t, coding: coding}
	default:
		return &keyLists[uint64]{ranking: r, account: account, item: t, coding: coding}
	}
}

func (s *keyLists[K]) Bytes() int { return 24*cap(s.groups) + s.held*s.item.Storage().Width()*3/2 }

func (s *keyLists[K]) Resize(groups int) {
	for _, keys := range s.groups[min(groups, len(s.groups)):] {
		s.held -= len(keys)
		memory.Free(s.account, keys)
	}
	s.groups = memory.Resized(s.account, s.groups, groups)
}

func (s *keyLists[K]) Add(in *aggregate.Input) error {
	const fewest = 4
	for row, word := range view.Values[K](vector.Unwrap(in.Arena, in.Args[0]).(vector.Raw).Data()) {
		keys := &s.groups[in.Group(row)]
		if len(*keys) == cap(*keys) {
			*keys = memory.Grow(s.account, *keys, fewest)
		}
		*keys = append(*keys, K(s.coding.Encode(uint64(word))))
	}
	s.held += in.Rows
	return nil
}

func (s *keyLists[K]) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*keyLists[K])
	for i, group := range into {
		long, short := s.groups[group], o.groups[from[i]]
		memory.Move(s.account, o.account, short)
		s.held, o.held, o.groups[from[i]] = s.held+len(short), o.held-len(short), nil
		if len(long) < len(short) {
			long, short = short, long
		}
		s.groups[group] = append(memory.Grow(s.account, long, len(short)), short...)
		memory.Free(s.account, short)
	}
	return nil
}

func (s *keyLists[K]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	picked := vector.Fill(a, aggregate.BitsOf(a, noQuantile(s.item))[0], len(groups)*s.count)
	offsets, positions := vector.Zeros[int](a, len(groups)+1), make([]int, s.count)
	for i, group := range groups {
		keys := s.groups[group]
		if offsets[i+1] = offsets[i] + len(keys); len(keys) == 0 {
			continue
		}
		for k := range positions {
			positions[k] = s.position(k, len(keys))
		}
		sketch.Pick(picked[i*s.count:], keys, positions)
		s.coding.DecodeAll(picked[i*s.count:][:s.count])
	}
	return s.finish(a, aggregate.FromBits(a, s.item, picked), offsets), nil
}
