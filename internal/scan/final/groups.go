package final

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
)

// groups is some rows, divided by their keys.
type groups struct {
	columns []vector.Vector // flat
	rows    []uint32        // by key, and for one key from the oldest to the newest
	starts  []uint32        // where each group begins among rows, and then their number
}

// newGroups divides at least one row, which are given in order.
func newGroups(a *vector.Arena, batch vector.Batch, rows []uint32, order sorting.Order) groups {
	begins := vector.Zeros[uint8](a, len(rows)+1)
	begins[0], begins[len(rows)] = 1, 1
	for _, key := range order {
		mark := a.Mark()
		vector.MarkChanges(begins[1:len(rows)], batch.Columns[key.Column].Take(a, rows), 1)
		a.Rewind(mark)
	}
	return groups{batch.Columns, rows, vector.Select(a, begins)}
}

func (g *groups) count() int { return len(g.starts) - 1 }

// at returns the rows of one group.
func (g *groups) at(group int) []uint32 { return g.rows[g.starts[group]:g.starts[group+1]] }

// oldest returns the first row of each group.
func (g *groups) oldest(a *vector.Arena) []uint32 {
	return vector.Gather(a, g.rows, g.starts[:g.count()])
}

// numbers returns the group of each of g.rows.
func (g *groups) numbers(a *vector.Arena) []uint32 {
	numbers := vector.Alloc[uint32](a, len(g.rows))
	for group := range g.count() {
		for i := g.starts[group]; i < g.starts[group+1]; i++ {
			numbers[i] = uint32(group)
		}
	}
	return numbers
}
