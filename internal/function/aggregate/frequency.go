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
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func frequencyDefs() []Def {
	return []Def{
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
	f := &Func{Type: t, New: func(account *memory.Account) States {
		return &intersections{keyed: newKeyed(account, t.Elems, &counts{account: account}), arrays: counts{account: account}, value: t.Elem()}
	}}
	if !wire.IsPackable(t) {
		return f
	}
	return b.storedAs(f, intersectionForm(t))
}

// intersectionForm stores the number of arrays, and then the list of the elements that all have.
func intersectionForm(t *types.Type) rowForm {
	item := wire.Packed(t.Elem())
	if t.Elem().IsInteger() || t.Elem().IsFloat() {
		item = wire.Binary(t.Elem())
	}
	return rowForm{
		types: []*types.Type{t},
		read: func(r *wire.Reader, rows []vector.Builder) {
			arrays, elements := r.Varint(), vector.New(t.Elem())
			if item.ReadList(r, elements); arrays > 0 && r.Err() == nil {
				rows[0].Append(vector.ArrayOf(elements))
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			common, _ := states.Results(nil, []uint32{group})
			return item.AppendList(states.(*intersections).arrays.appendState(dst, group), common.(*vector.Array).Elems)
		},
	}.skipping()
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

// joinedType is the type of Input.joined.
func (b *binding) joinedType() *types.Type {
	if len(b.args) == 1 {
		return b.args[0]
	}
	return types.Tuple(b.args...)
}

// bindEntropy stores numbers themselves, and 128-bit hashes of the rest.
func bindEntropy(b *binding) *Func {
	switch t, row := b.joinedType(), types.Tuple(b.args...); {
	case !b.stored || !wire.IsPackable(t):
		return tallying(types.Float64, t, nil, false, entropies)
	case wire.IsPlainNumber(t) || t.Kind == types.KindUUID:
		return b.storedTally(types.Float64, t, nil, numberHash, entropies)
	default:
		return b.storedTally(types.Float64, types.UInt128, nil, lowWord, entropies).preparing(func(in *Input) (*Input, error) {
			hashes := sipKeys(in.Arena, row, &vector.Tuple{Fields: in.Args, Rows: in.Rows})
			return in.with(fromData(types.UInt128, view.Bytes(hashes))), nil
		})
	}
}

func entropies(a *vector.Arena, t tally) vector.Vector {
	results := vector.Zeros[float64](a, len(t.offsets)-1)
	for i, counts := range spans(t.offsets, vector.Values[uint64](a, t.weights)) {
		total := float64(simd.Sum(counts))
		for _, count := range counts {
			share := float64(count) / total
			results[i] -= share * math.Log2(share)
		}
	}
	return vector.Of(results...)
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
	return b.storedAs(f, sparkbarForm(x, y, chart.MostY)).preparing(func(in *Input) (*Input, error) {
		heights := mapFloats(toFloats(in.Arena, in.Args[1]), func(y float64) float64 {
			if y > 0 {
				return y
			}
			return 0
		})
		return in.with(in.Args[0], vector.Of(heights...)), nil
	})
}

// sparkbarForm stores the least and greatest x, the same of y, and then a list of points.
func sparkbarForm(x, y *types.Type, mostY float64) rowForm {
	heights := numbersOf(y)
	return rowForm{
		types: []*types.Type{types.UInt64, types.Float64},
		read: func(r *wire.Reader, rows []vector.Builder) {
			r.Bytes(2 * (x.Width() + y.Width()))
			for range r.Count(x.Width() + y.Width()) {
				rows[0].Append(vector.Of(r.Word(x.Width())))
				rows[1].Append(vector.Of(heights.Decode(r.Bytes(y.Width()))...))
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			_, items := states.(*tallies).sortedItems(nil, []uint32{group})
			points, _ := states.(*tallies).entries(nil, items) // sums cannot fail
			xs, ceiling := vector.Values[uint64](nil, points[0]), cmp.Or(mostY, math.MaxFloat32)
			ys := mapFloats(toFloats(nil, points[1]), func(y float64) float64 { return min(y, cmp.Or(mostY, y)) })
			dst = wire.AppendWord(dst, slices.Min(append([]uint64{math.MaxUint64}, xs...)), x.Width())
			dst = wire.AppendWord(dst, slices.Max(append([]uint64{0}, xs...)), x.Width())
			bounds := []float64{slices.Min(append([]float64{ceiling}, ys...)), slices.Max(append([]float64{0}, ys...))}
			dst = wire.AppendCount(append(dst, heights.Encode(bounds)...), len(xs))
			for i := range xs {
				dst = append(wire.AppendWord(dst, xs[i], x.Width()), heights.Encode(ys[i:i+1])...)
			}
			return dst
		},
	}.skipping()
}
