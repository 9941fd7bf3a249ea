package engine

import (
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
