package join

import (
	"slices"
	"sort"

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

// sortForAsof orders each key's rows so that, of those that satisfy the inequality, the nearest is first.
func (t *table) sortForAsof(b *builder) error {
	bounds, members := t.indexes[0].lists(b.scratch)
	if members == nil {
		return nil
	}
	direction, _ := t.asofDirection()
	values := t.asofValues()
	return b.sortLists(bounds, members, func(_ *vector.Arena, _ uint32, rows []uint32) {
		slices.SortStableFunc(rows, func(a, b uint32) int {
			return direction * vector.Compare(values, int(a), values, int(b), vector.NullsHigh)
		})
	})
}

// narrowForAsof keeps the candidates that satisfy the inequality.
func (p probe) narrowForAsof(found candidates) {
	direction, inclusive := p.asofDirection()
	left, _ := vector.SplitNulls(p.worker.Arena, p.batch.Columns[slices.Index(p.node.Left.Columns(), p.node.Asof.Left)])
	right := p.asofValues()
	for row := range p.batch.Rows {
		list := found.of(row, p.missing)
		skipped := sort.Search(len(list), func(i int) bool {
			order := direction * vector.Compare(right, int(list[i]), left, row, vector.NullsHigh)
			return order > 0 || order == 0 && inclusive
		})
		if skipped == len(list) {
			found.drop(uint32(row), p.missing)
		} else if skipped > 0 {
			found.starts[row] += uint32(skipped)
			found.counts[row] -= uint32(skipped)
		}
	}
}
