package collect

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func frequencyDefs() []aggregate.Def {
	return []aggregate.Def{
		{Names: "entropy", Args: aggregate.Several, Bind: bindEntropy, Doc: "Returns the Shannon entropy of the values, in bits."},
		{
			Names: "sparkbar sparkBar", Args: aggregate.Two, Params: aggregate.Arity{1, 3}, Bind: bindSparkbar,
			Doc: "Draws the second argument over the first as a row of bars.",
		},
	}
}

func bindGroupUniqArray(b *aggregate.Binding) *aggregate.Func {
	t, limit := b.Args[0], b.CountParam(0, aggregate.Unlimited, 1, aggregate.Unlimited)
	if t.Kind == types.KindDateTime {
		t = types.DateTime // ClickHouse drops the zone
	}
	return b.StoredAsItems(&aggregate.Func{
		Type: types.Array(t),
		New: func(account *memory.Account) aggregate.States {
			return &ValueSets{aggregate.NewKeyed(account, b.Args), limit, t}
		},
	}, true)
}

// ValueSets is the first distinct values of each group.
type ValueSets struct {
	*aggregate.Keyed
	Limit int
	Value *types.Type
}

func (s *ValueSets) Add(in *aggregate.Input) error {
	if s.Limit < aggregate.Unlimited {
		in = in.WhereGroup(func(group uint32) bool { return int(s.Counts[group]) < s.Limit })
	}
	s.Insert(in)
	return nil
}

func (s *ValueSets) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.Items(a, groups)
	kept, at := aggregate.KeptWhere(a, offsets, func(list, element int) bool { return element-offsets[list] < s.Limit })
	cells := 8
	if wire.IsPlainNumber(s.Value) {
		cells = 16
	}
	return aggregate.InSetOrder(a, s.Value, kept, s.Keys(a, vector.Gather(a, items, at))[0], cells), nil
}

func bindIntersect(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(t.Kind == types.KindArray) {
		return nil
	}
	f := &aggregate.Func{Type: t, New: func(account *memory.Account) aggregate.States {
		return &intersections{Keyed: aggregate.NewKeyed(account, t.Elems, &aggregate.Counts{Account: account}), arrays: aggregate.Counts{Account: account}, value: t.Elem()}
	}}
	if !wire.IsPackable(t) {
		return f
	}
	return b.StoredAs(f, intersectionForm(t))
}

// intersectionForm stores the number of arrays, and then the list of the elements that all have.
func intersectionForm(t *types.Type) aggregate.RowForm {
	item := wire.Packed(t.Elem())
	if t.Elem().IsInteger() || t.Elem().IsFloat() {
		item = wire.Binary(t.Elem())
	}
	return aggregate.RowForm{
		Types: []*types.Type{t},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			arrays, elements := r.Varint(), vector.New(t.Elem())
			if item.ReadList(r, elements); arrays > 0 && r.Err() == nil {
				rows[0].Append(vector.ArrayOf(elements))
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			common, _ := states.Results(nil, []uint32{group})
			return item.AppendList(states.(*intersections).arrays.AppendState(dst, group), common.(*vector.Array).Elems)
		},
	}.Skipping()
}

// intersections counts each group's arrays, and those that have each element.
type intersections struct {
	*aggregate.Keyed
	arrays aggregate.Counts
	value  *types.Type
}

func (s *intersections) Resize(groups int) {
	s.Keyed.Resize(groups)
	s.arrays.Resize(groups)
}

func (s *intersections) Add(in *aggregate.Input) error {
	elements, offsets, err := in.ArrayElements()
	if err != nil {
		return err
	}
	items, _ := s.Insert(elements)
	holders := s.Inner[0].(*aggregate.Counts).Rows
	for row, list := range aggregate.Spans(offsets, items) {
		arrays := &s.arrays.Rows[in.Group(row)]
		for _, item := range list {
			if holders[item] == *arrays { // not so for a repeat, or after an array without it
				holders[item]++
			}
		}
		*arrays++
	}
	return nil
}

func (s *intersections) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return errors.Join(s.Keyed.Merge(into, other, from), s.arrays.Merge(into, &other.(*intersections).arrays, from))
}

func (s *intersections) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.Items(a, groups)
	kept, at := aggregate.KeptWhere(a, offsets, func(list, element int) bool {
		return s.Inner[0].(*aggregate.Counts).Rows[items[element]] == s.arrays.Rows[groups[list]]
	})
	return aggregate.InSetOrder(a, s.value, kept, s.Keys(a, vector.Gather(a, items, at))[0], 256), nil
}

// bindEntropy stores numbers themselves, and 128-bit hashes of the rest.
func bindEntropy(b *aggregate.Binding) *aggregate.Func {
	switch t, row := b.JoinedType(), types.Tuple(b.Args...); {
	case !b.Stored || !wire.IsPackable(t):
		return aggregate.Tallying(types.Float64, t, nil, false, entropies)
	case wire.IsPlainNumber(t) || t.Kind == types.KindUUID:
		return b.StoredTally(types.Float64, t, nil, aggregate.NumberHash, entropies)
	default:
		return b.StoredTally(types.Float64, types.UInt128, nil, aggregate.LowWord, entropies).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
			hashes := aggregate.SipKeys(in.Arena, row, &vector.Tuple{Fields: in.Args, Rows: in.Rows})
			return in.With(aggregate.FromData(types.UInt128, view.Bytes(hashes))), nil
		})
	}
}

func entropies(a *vector.Arena, t aggregate.Tally) vector.Vector {
	results := vector.Zeros[float64](a, len(t.Offsets)-1)
	for i, counts := range aggregate.Spans(t.Offsets, vector.Values[uint64](a, t.Weights)) {
		total := float64(simd.Sum(counts))
		for _, count := range counts {
			share := float64(count) / total
			results[i] -= share * math.Log2(share)
		}
	}
	return vector.Of(results...)
}

func bindSparkbar(b *aggregate.Binding) *aggregate.Func {
	x, y := b.Args[0], b.Args[1]
	if !b.Require((x.IsUnsigned() || x.Kind == types.KindDate || x.Kind == types.KindDateTime) && (y.IsInteger() || y.IsFloat())) {
		return nil
	}
	chart := sketch.Chart{Bars: b.CountParam(0, 0, 2, 1024), MostX: math.MaxUint64 >> (64 - 8*min(x.Width(), 8))}
	if y.IsInteger() {
		chart.MostY = math.Ldexp(1, 8*y.Width()) - 1
	}
	if y.IsSigned() {
		chart.MostY = math.Floor(chart.MostY / 2)
	}
	if b.RequireParam(len(b.Params) != 2, "the range needs both ends") && len(b.Params) == 3 {
		end := func(i int) uint64 {
			t := b.Params[i].Type.Bare()
			value := b.Param(i, t.IsUnsigned() || t.Kind == types.KindDate || t.Kind == types.KindDateTime, types.UInt64)
			return vector.At[uint64](value, 0) & chart.MostX
		}
		chart.From, chart.To = end(1), end(2)
		b.RequireParam(chart.From < chart.To, "the range must start before it ends")
	}
	b.Convert(0, types.UInt64)
	b.Convert(1, types.Float64)
	f := aggregate.Tallying(types.String, types.UInt64, types.Float64, true, func(a *vector.Arena, t aggregate.Tally) vector.Vector {
		charts, heights := vector.NewStrings(a, len(t.Offsets), 0), vector.Values[float64](a, t.Weights)
		for i, xs := range aggregate.Spans(t.Offsets, vector.Values[uint64](a, t.Values)) {
			charts.Data = chart.Append(charts.Data, xs, heights[t.Offsets[i]:])
			charts.EndRow()
		}
		return charts
	})
	// What is not positive counts as zero, which still widens the range.
	return b.StoredAs(f, sparkbarForm(x, y, chart.MostY)).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		heights := aggregate.MapFloats(aggregate.ToFloats(in.Arena, in.Args[1]), func(y float64) float64 {
			if y > 0 {
				return y
			}
			return 0
		})
		return in.With(in.Args[0], vector.Of(heights...)), nil
	})
}

// sparkbarForm stores the least and greatest x, the same of y, and then a list of points.
func sparkbarForm(x, y *types.Type, mostY float64) aggregate.RowForm {
	heights := aggregate.NumbersOf(y)
	return aggregate.RowForm{
		Types: []*types.Type{types.UInt64, types.Float64},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			r.Bytes(2 * (x.Width() + y.Width()))
			for range r.Count(x.Width() + y.Width()) {
				rows[0].Append(vector.Of(r.Word(x.Width())))
				rows[1].Append(vector.Of(heights.Decode(r.Bytes(y.Width()))...))
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			_, items := states.(*aggregate.Tallies).SortedItems(nil, []uint32{group})
			points, _ := states.(*aggregate.Tallies).Entries(nil, items) // sums cannot fail
			xs, ceiling := vector.Values[uint64](nil, points[0]), cmp.Or(mostY, math.MaxFloat32)
			ys := aggregate.MapFloats(aggregate.ToFloats(nil, points[1]), func(y float64) float64 { return min(y, cmp.Or(mostY, y)) })
			dst = wire.AppendWord(dst, slices.Min(append([]uint64{math.MaxUint64}, xs...)), x.Width())
			dst = wire.AppendWord(dst, slices.Max(append([]uint64{0}, xs...)), x.Width())
			bounds := []float64{slices.Min(append([]float64{ceiling}, ys...)), slices.Max(append([]float64{0}, ys...))}
			dst = wire.AppendCount(append(dst, heights.Encode(bounds)...), len(xs))
			for i := range xs {
				dst = append(wire.AppendWord(dst, xs[i], x.Width()), heights.Encode(ys[i:i+1])...)
			}
			return dst
		},
	}.Skipping()
}
