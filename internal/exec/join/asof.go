package join

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// asofDirection is 1 if the nearest right value lies above the left one, and -1 if below.
func (s *spec) asofDirection() (direction int, inclusive bool) {
	switch s.node.Asof.Comparison {
	case "less":
		return 1, false
	case "lessOrEquals":
		return 1, true
	case "greater":
		return -1, false
	}
	return -1, true
}

func (t *table) asofValues() vector.Vector {
	values, _ := vector.SplitNulls(nil, t.columns[slices.Index(t.node.Right.Columns(), t.node.Asof.Right)].Vector)
	return values
}

// An asofOrder compares the values of an ASOF join, such that the nearest that satisfies it is the least.
// Ordinals settle most comparisons without a look at the values.
type asofOrder struct {
	direction int
	right     vector.Vector
	byRow     []uint64 // the ordinals of right
	byMember  []uint64 // the same beside the index's members, unless it has none
}

func (o *asofOrder) ordinals(a *vector.Arena, values vector.Vector, isFloat bool) []uint64 {
	words := ordinalsOf(a, values)
	for i, word := range words {
		if isFloat && word == 0 { // NaN, which vector.Compare puts last
			word = math.MaxUint64
		}
		words[i] = word ^ uint64(o.direction>>1)
	}
	return words
}

// sortForAsof orders each key's rows so that, of those that satisfy the inequality, the nearest is first.
func (t *table) sortForAsof(b *builder) error {
	o := &asofOrder{right: t.asofValues()}
	o.direction, _ = t.asofDirection()
	t.asof, o.byRow = o, o.ordinals(t.arena, o.right, t.node.Asof.Right.Type().Bare().IsFloat())
	bounds, members := t.indexes[0].lists(b.scratch)
	if members == nil {
		return nil
	}
	o.byMember = memory.Alloc[uint64](b.kept, len(members))
	return b.sortLists(bounds, members, func(_ *vector.Arena, start uint32, rows []uint32) {
		slices.SortFunc(rows, func(x, y uint32) int {
			if order := cmp.Compare(o.byRow[x], o.byRow[y]); order != 0 {
				return order
			}
			return cmp.Or(o.direction*vector.Compare(o.right, int(x), o.right, int(y), vector.NullsHigh), cmp.Compare(x, y))
		})
		for i, row := range rows {
			o.byMember[int(start)+i] = o.byRow[row]
		}
	})
}

// narrowForAsof keeps the candidates that satisfy the inequality.
func (p probe) narrowForAsof(found candidates) {
	o := p.asof
	_, inclusive := p.asofDirection()
	left, _ := vector.SplitNulls(p.worker.Arena, p.batch.Columns[slices.Index(p.node.Left.Columns(), p.node.Asof.Left)])
	skipped := 0
	for row, bound := range o.ordinals(p.worker.Arena, left, p.node.Asof.Left.Type().Bare().IsFloat()) {
		list := found.of(row, p.missing)
		if len(list) == 0 {
			continue
		}
		ordinals := o.byRow[list[0]:][:1]
		if found.counts != nil {
			ordinals = o.byMember[found.starts[row]:][:len(list)]
		}
		skipped = searchNear(ordinals, bound, skipped)
		if equal := ordinals[skipped:]; len(equal) > 0 && equal[0] == bound {
			skipped += sort.Search(len(equal), func(i int) bool {
				if equal[i] != bound {
					return true
				}
				order := o.direction * vector.Compare(o.right, int(list[skipped+i]), left, row, vector.NullsHigh)
				return order > 0 || order == 0 && inclusive
			})
		}
		if skipped == len(list) {
			found.drop(uint32(row), p.missing)
		} else if skipped > 0 {
			found.starts[row] += uint32(skipped)
			found.counts[row] -= uint32(skipped)
		}
	}
}

// searchNear returns how many of some sorted words are less than bound. It is quick if that is about the guess,
// as it is for rows that come in the order of time.
func searchNear(words []uint64, bound uint64, guess int) int {
	const near = 4
	from, to := min(max(guess-near, 0), len(words)), min(guess+near, len(words))
	if from > 0 && words[from-1] >= bound || to < len(words) && words[to] < bound {
		from, to = 0, len(words)
	}
	less, _ := slices.BinarySearch(words[from:to], bound)
	return from + less
}
