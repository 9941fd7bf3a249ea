package engine

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// union runs one branch after another, each with all the workers.
func (x *execution) union(node *plan.Union, want demand, out workers.Sink) error {
	for _, branch := range node.Branches {
		if err := x.run(branch, demand{stopsEarly: want.stopsEarly}, out); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) intersect(node *plan.Intersect, want demand, out workers.Sink) error {
	right := x.newTally(node.Right.Columns())
	defer right.close()
	err := x.run(node.Right, demand{}, func(w *Worker, batch vector.Batch) error {
		_, err := right.add(w, batch)
		return err
	})
	if err != nil {
		return err
	}
	return x.run(node.Left, demand{stopsEarly: want.stopsEarly}, func(w *Worker, batch vector.Batch) error {
		return pushRows(w, batch, right.take(w, batch, !node.Except), out)
	})
}
