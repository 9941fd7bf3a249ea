package final

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/kernel/view"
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
		markChanges(begins, batch.Columns[key.Column], rows)
	}
	return groups{batch.Columns, rows, vector.Select(a, begins)}
}

// markChanges marks each of the rows whose value differs from that of the one before.
func markChanges(marks []uint8, values vector.Vector, rows []uint32) {
	switch v := values.(type) {
	case *vector.Fixed[uint16]:
		markUnequal(marks, v.Values, rows)
	case *vector.Fixed[uint32]:
		markUnequal(marks, v.Values, rows)
	case *vector.Fixed[uint64]:
		markUnequal(marks, v.Values, rows)
	case *vector.Fixed[int32]:
		markUnequal(marks, view.Values[uint32](v.Data()), rows)
	case *vector.Fixed[int64]:
		markUnequal(marks, view.Values[uint64](v.Data()), rows)
	case *vector.Strings:
		for i := 1; i < len(rows); i++ {
			if marks[i] == 0 && !bytes.Equal(v.At(int(rows[i-1])), v.At(int(rows[i]))) {
				marks[i] = 1
			}
		}
	default:
		for i := 1; i < len(rows); i++ {
			if marks[i] == 0 && vector.Compare(v, int(rows[i-1]), v, int(rows[i]), vector.NullsHigh) != 0 {
				marks[i] = 1
			}
		}
	}
}

func markUnequal[T vector.Unsigned](marks []uint8, values []T, rows []uint32) {
	previous := values[rows[0]]
	for i, row := range rows {
		var changed uint8
		if values[row] != previous {
			changed = 1
		}
		marks[i], previous = marks[i]|changed, values[row]
	}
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
