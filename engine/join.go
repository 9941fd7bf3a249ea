package engine

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/join"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (x *execution) join(node *plan.Join, want demand, out workers.Sink) error {
	j, err := join.New(node, x.team, join.Options{SpillBytes: x.env.Settings.JoinSpillBytes, TempDir: x.tempDir}, out)
	if err != nil {
		return err
	}
	defer j.Close()
	add, probe := j.Add, j.Probe
	if node.Kind == parse.PasteJoin {
		add, probe = leaderOnly(add), leaderOnly(probe)
	}
	if err := x.run(node.Right, demand{}, add); err != nil {
		return err
	}
	if err := j.Build(); err != nil {
		return err
	}
	if j.Empty() {
		return nil
	}
	emptyFilters := x.fillKeyFilters(node, j)
	defer emptyFilters()
	if err := x.run(node.Left, demand{stopsEarly: want.stopsEarly}, probe); err != nil {
		return err
	}
	return j.Finish()
}

func leaderOnly(out workers.Sink) workers.Sink {
	return func(w *Worker, batch vector.Batch) error {
		if w.Index > 0 {
			return errs.Unsupported("PASTE JOIN of rows that have no order; sort them, or set max_threads = 1")
		}
		return out(w, batch)
	}
}
