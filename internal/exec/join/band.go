package join

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

const (
	// Sorting pays from bandRows build rows on, if a key has bandListRows on average.
	bandRows     = 256
	bandListRows = 16
)

// A band narrows a probe row's candidates by a plan.Band. It compares ordinals, and so may keep too many.
//
// Each key's rows are sorted by the value that has an upper bound, which gives the last candidate.
// The greatest value so far, of the one that has a lower bound, ascends too and gives the first.
type band struct{ atMost, atLeast bandLimit }

type bandLimit struct {
	left     *expr.Program // nil if there is no such limit
	ordinals []uint64      // beside the index's members
}

// sortForBand takes the build rows.
func (t *table) sortForBand(b *builder, rows vector.Batch) error {
	bounds, members := t.indexes[0].lists(b.scratch)
	lists := 0
	for i := 1; i < len(bounds) && members != nil; i++ {
		lists += int(flag(bounds[i] > bounds[i-1]))
	}
	if len(members) < max(bandRows, lists*bandListRows) {
		return nil
	}
	t.band = new(band)
	mosts, err := t.band.atMost.prepare(t, b, t.node.Band.AtMost, rows)
	if err != nil {
		return err
	}
	leasts, err := t.band.atLeast.prepare(t, b, t.node.Band.AtLeast, rows)
	if err != nil {
		return err
	}
	order := mosts
	if order == nil {
		order = leasts
	}
	return b.sortLists(bounds, members, func(_ *vector.Arena, start uint32, rows []uint32) {
		slices.SortFunc(rows, func(x, y uint32) int { return cmp.Compare(order[x], order[y]) })
		t.band.atMost.enter(start, rows, mosts)
		t.band.atLeast.enter(start, rows, leasts)
	})
}

// prepare returns the ordinals of the build rows, or nil if sides is.
func (l *bandLimit) prepare(t *table, b *builder, sides *plan.Sides, rows vector.Batch) ([]uint64, error) {
	if sides == nil {
		return nil, nil
	}
	l.left, l.ordinals = expr.Compile(t.node.Left.Columns(), sides.Left), memory.Alloc[uint64](b.kept, b.rows)
	values, err := expr.Compile(t.node.Right.Columns(), sides.Right).Run(t.arena, rows)
	if err != nil {
		return nil, err
	}
	return ordinalsOf(t.arena, values[0]), nil
}

// enter records the greatest ordinal so far along one key's rows.
func (l *bandLimit) enter(start uint32, rows []uint32, byRow []uint64) {
	if byRow == nil {
		return
	}
	var greatest uint64
	for i, row := range rows {
		greatest = max(greatest, byRow[row])
		l.ordinals[int(start)+i] = greatest
	}
}

func (b *band) narrow(a *vector.Arena, batch vector.Batch, found candidates) error {
	for _, limit := range []*bandLimit{&b.atMost, &b.atLeast} {
		if limit.left == nil {
			continue
		}
		values, err := limit.left.Run(a, batch)
		if err != nil {
			return err
		}
		for row, bound := range ordinalsOf(a, values[0]) {
			if found.counts[row] == 0 {
				continue
			}
			list := limit.ordinals[found.starts[row]:][:found.counts[row]]
			if limit == &b.atMost {
				found.counts[row] = uint32(sort.Search(len(list), func(i int) bool { return list[i] > bound }))
			} else {
				skipped, _ := slices.BinarySearch(list, bound)
				found.starts[row] += uint32(skipped)
				found.counts[row] -= uint32(skipped)
			}
		}
	}
	return nil
}

// ordinalsOf returns a word for each value, such that a lesser or equal value never has a greater word.
// NULL and NaN, which satisfy no inequality, get the least.
func ordinalsOf(a *vector.Arena, column vector.Vector) []uint64 {
	values, nulls := vector.SplitNulls(a, vector.Unwrap(a, column))
	words := vector.Alloc[uint64](a, values.Len())
	switch v := values.(type) {
	case *vector.Strings:
		simd.Prefixes(words, v.Offsets, v.Data, 0)
	case *vector.Fixed[float32]:
		floatOrdinals(words, v.Values)
	case *vector.Fixed[float64]:
		floatOrdinals(words, v.Values)
	case *vector.Fixed[uint64]:
		copy(words, v.Values)
	case *vector.Fixed[uint32]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[uint16]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[uint8]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[int64]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[int32]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[int16]:
		integerOrdinals(words, v.Values)
	case *vector.Fixed[int8]:
		integerOrdinals(words, v.Values)
	default:
		clear(words)
	}
	setWhere(a, words, nulls, 0)
	return words
}

const signBit = 1 << 63

func integerOrdinals[T vector.Integer](words []uint64, values []T) {
	for i, value := range values {
		words[i] = uint64(value) ^ signBit
	}
}

func floatOrdinals[T vector.Float](words []uint64, values []T) {
	for i, value := range values {
		switch bits := math.Float64bits(float64(value)); {
		case value >= 0: // also -0
			words[i] = bits | signBit
		case value < 0:
			words[i] = ^bits
		default:
			words[i] = 0
		}
	}
}
