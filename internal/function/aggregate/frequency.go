package aggregate

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func frequencyDefs() []Def {
	return []Def{
		{Names: "topK", args: one, params: arity{0, 3}, bind: bindTop, Doc: "Returns the N most frequent values."},
		{
			Names: "topKWeighted", args: two, params: arity{0, 3}, bind: bindTop,
			Doc: "Returns the N values with the greatest sums of weights.",
		},
		{Names: "entropy", args: several, bind: bindEntropy, Doc: "Returns the Shannon entropy of the values, in bits."},
		{
			Names: "sparkbar sparkBar", args: two, params: arity{1, 3}, bind: bindSparkbar,
			Doc: "Draws the second argument over the first as a row of bars.",
		},
	}
}

func bindGroupUniqArray(b *binding) *Func {
	t, limit := b.args[0], b.countParam(0, unlimited, 1, unlimited)
	if t.Kind == types.KindDateTime {
		t = types.DateTime // ClickHouse drops the zone
	}
	return b.storedAsItems(&Func{
		Type: types.Array(t),
		New: func(account *memory.Account) States {
			return &valueSets{newKeyed(account, b.args), limit, t}
		},
	}, true)
}

// valueSets is the first distinct values of each group.
type valueSets struct {
	*keyed
	limit int
	value *types.Type
}

func (s *valueSets) Add(in *Input) error {
	if s.limit < unlimited {
		in = in.whereGroup(func(group uint32) bool { return int(s.counts[group]) < s.limit })
	}
	s.insert(in)
	return nil
}

func (s *valueSets) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.items(a, groups)
	kept, at := keptWhere(a, offsets, func(list, element int) bool { return element-offsets[list] < s.limit })
	cells := 8
	if wire.IsPlainNumber(s.value) {
		cells = 16
	}
	return inSetOrder(a, s.value, kept, s.keys(a, vector.Gather(a, items, at))[0], cells), nil
}

func bindIntersect(b *binding) *Func {
	t := b.args[0]
	if !b.require(t.Kind == types.KindArray) {
		return nil
	}
	return &Func{Type: t, New: func(account *memory.Account) States {
		return &intersections{keyed: newKeyed(account, t.Elems, &counts{account: account}), arrays: counts{account: account}, value: t.Elem()}
	}}
}

// intersections counts each group's arrays, and those that have each element.
type intersections struct {
	*keyed
	arrays counts
	value  *types.Type
}

func (s *intersections) Resize(groups int) {
	s.keyed.Resize(groups)
	s.arrays.Resize(groups)
}

func (s *intersections) Add(in *Input) error {
	elements, offsets, err := in.arrayElements()
	if err != nil {
		return err
	}
	items, _ := s.insert(elements)
	holders := s.inner[0].(*counts).rows
	for row, list := range spans(offsets, items) {
		arrays := &s.arrays.rows[in.group(row)]
		for _, item := range list {
			if holders[item] == *arrays { // not so for a repeat, or after an array without it
				holders[item]++
			}
		}
		*arrays++
	}
	return nil
}

func (s *intersections) Merge(into []uint32, other States, from []uint32) error {
	return errors.Join(s.keyed.Merge(into, other, from), s.arrays.Merge(into, &other.(*intersections).arrays, from))
}

func (s *intersections) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.items(a, groups)
	kept, at := keptWhere(a, offsets, func(list, element int) bool {
		return s.inner[0].(*counts).rows[items[element]] == s.arrays.rows[groups[list]]
	})
	return inSetOrder(a, s.value, kept, s.keys(a, vector.Gather(a, items, at))[0], 256), nil
}

// tallies is a sum of weights, or a count, for each distinct value of each group.
type tallies struct {
	*keyed
	weighted bool // by the second argument
	sorted   bool
	finish   func(a *vector.Arena, t tally) vector.Vector
}

// A tally is lists of distinct values with their weights.
type tally struct {
	offsets         []int
	values, weights vector.Vector
}

// tallying returns the function whose results finish makes from a tally of values of a type.
// The weights are counts, or the sums of a second argument of the given type.
func tallying(result, value, weight *types.Type, sorted bool, finish func(*vector.Arena, tally) vector.Vector) *Func {
	weights := func(account *memory.Account) States { return &counts{account: account} }
	if weight != nil {
		weights = newSums(weight, weight)
	}
	return &Func{Type: result, New: func(account *memory.Account) States {
		return &tallies{newKeyed(account, []*types.Type{value}, weights(account)), weight != nil, sorted, finish}
	}}
}

// weightType has a second argument, if there is one, made UInt64, and returns that type or nil.
func (b *binding) weightType() *types.Type {
	if len(b.args) < 2 {
		return nil
	}
	b.require(b.args[1].IsInteger())
	b.convert(1, types.UInt64)
	return types.UInt64
}

func (s *tallies) Add(in *Input) error {
	values := in.joined()
	if s.weighted {
		values = in.Args[0]
	}
	return s.addUnder(in, values, func(int) []vector.Vector { return in.Args[1:] })
}

func (s *tallies) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	itemsOf := s.items
	if s.sorted {
		itemsOf = s.sortedItems
	}
	offsets, items := itemsOf(a, groups)
	entries, err := s.entries(a, items)
	if err != nil {
		return nil, err
	}
	return s.finish(a, tally{offsets, entries[0], entries[1]}), nil
}

// bindTop counts exactly, so it has no use for the second parameter, which sizes ClickHouse's summary.
func bindTop(b *binding) *Func {
	t, limit := b.args[0], b.countParam(0, 10, 1, 1<<24-1)
	b.countParam(1, 0, 1, unlimited)
	item, withCounts := t, len(b.params) == 3
	if withCounts {
		b.requireParam(b.stringParam(2) == "counts", "the third parameter can only be 'counts'")
		item = types.NamedTuple([]string{"item", "count", "error"}, []*types.Type{t, types.UInt64, types.UInt64})
	}
	return tallying(types.Array(item), t, b.weightType(), false, func(a *vector.Arena, t tally) vector.Vector {
		weights, order := vector.Values[uint64](a, t.weights), vector.Sequence(a, t.values.Len())
		for _, rows := range spans(t.offsets, order) {
			slices.SortFunc(rows, func(i, j uint32) int { return cmp.Or(cmp.Compare(weights[j], weights[i]), cmp.Compare(i, j)) })
		}
		offsets, at := keptWhere(a, t.offsets, func(list, element int) bool { return element-t.offsets[list] < limit })
		top := vector.Gather(a, order, at)
		items := t.values.Take(a, top)
		if withCounts {
			exact := vector.Of(vector.Zeros[uint64](a, len(top))...)
			items = &vector.Tuple{Fields: []vector.Vector{items, t.weights.Take(a, top), exact}, Rows: len(top)}
		}
		return &vector.Array{Offsets: offsets, Elems: items}
	})
}

// joinedType is the type of Input.joined.
func (b *binding) joinedType() *types.Type {
	if len(b.args) == 1 {
		return b.args[0]
	}
	return types.Tuple(b.args...)
}

func bindEntropy(b *binding) *Func {
	return tallying(types.Float64, b.joinedType(), nil, false, func(a *vector.Arena, t tally) vector.Vector {
		results := vector.Zeros[float64](a, len(t.offsets)-1)
		for i, counts := range spans(t.offsets, vector.Values[uint64](a, t.weights)) {
			total := float64(simd.Sum(counts))
			for _, count := range counts {
				share := float64(count) / total
				results[i] -= share * math.Log2(share)
			}
		}
		return vector.Of(results...)
	})
}

func bindSparkbar(b *binding) *Func {
	x, y := b.args[0], b.args[1]
	if !b.require((x.IsUnsigned() || x.Kind == types.KindDate || x.Kind == types.KindDateTime) && (y.IsInteger() || y.IsFloat())) {
		return nil
	}
	chart := sketch.Chart{Bars: b.countParam(0, 0, 2, 1024), MostX: math.MaxUint64 >> (64 - 8*min(x.Width(), 8))}
	if y.IsInteger() {
		chart.MostY = math.Ldexp(1, 8*y.Width()) - 1
	}
	if y.IsSigned() {
		chart.MostY = math.Floor(chart.MostY / 2)
	}
	if b.requireParam(len(b.params) != 2, "the range needs both ends") && len(b.params) == 3 {
		end := func(i int) uint64 {
			t := b.params[i].Type.Bare()
			value := b.param(i, t.IsUnsigned() || t.Kind == types.KindDate || t.Kind == types.KindDateTime, types.UInt64)
			return vector.At[uint64](value, 0) & chart.MostX
		}
		chart.From, chart.To = end(1), end(2)
		b.requireParam(chart.From < chart.To, "the range must start before it ends")
	}
	b.convert(0, types.UInt64)
	b.convert(1, types.Float64)
	f := tallying(types.String, types.UInt64, types.Float64, true, func(a *vector.Arena, t tally) vector.Vector {
		charts, heights := vector.NewStrings(a, len(t.offsets), 0), vector.Values[float64](a, t.weights)
		for i, xs := range spans(t.offsets, vector.Values[uint64](a, t.values)) {
			charts.Data = chart.Append(charts.Data, xs, heights[t.offsets[i]:])
			charts.EndRow()
		}
		return charts
	})
	// What is not positive counts as zero, which still widens the range.
	return f.preparing(func(in *Input) (*Input, error) {
		heights := mapFloats(toFloats(in.Arena, in.Args[1]), func(y float64) float64 {
			if y > 0 {
				return y
			}
			return 0
		})
		return in.with(in.Args[0], vector.Of(heights...)), nil
	})
}
