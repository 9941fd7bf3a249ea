package engine

import (
	"github.com/mergetree/mergetree/internal/hashtable"
	"github.com/mergetree/mergetree/internal/plan"
	"github.com/mergetree/mergetree/internal/vector"
)

// union runs one branch after another, each with all the workers.
func (x *execution) union(node *plan.Union, want demand, out sink) error {
	for _, branch := range node.Branches {
		if err := x.run(branch, demand{stopsEarly: want.stopsEarly}, out); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) intersect(node *plan.Intersect, want demand, out sink) error {
	set := x.newKeySet(node.Right.Columns())
	defer set.close()
	err := x.run(node.Right, demand{}, func(w *Worker, batch vector.Batch) error {
		_, _, err := set.add(w, batch, func() bool { return false })
		return err
	})
	if err != nil {
		return err
	}
	return x.run(node.Left, demand{stopsEarly: want.stopsEarly}, func(w *Worker, batch vector.Batch) error {
		return pushRows(w, batch, lookUp(w.Arena, set.table, batch, !node.Except), out)
	})
}

// lookUp returns the rows that are in a table, or those that are not.
func lookUp(a *vector.Arena, table *hashtable.Table, keys vector.Batch, present bool) []uint32 {
	numbers := vector.Alloc[uint32](a, keys.Rows)
	table.Find(a, keys.Columns, keys.Rows, numbers)
	rows := numbers[:0]
	for row, number := range numbers {
		if (number != hashtable.NotFound) == present {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}
