package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/join"
	"github.com/mergetree/mergetree/internal/exec/keyfilter"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (x *execution) join(node *plan.Join, want demand, out sink) error {
	j, err := join.New(node, x.team, out)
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
	if !node.KeepsLeft() && j.Rows() == 0 {
		return nil
	}
	account := &memory.Account{Budget: x.team.Budget}
	defer account.Close()
	x.fillKeyFilters(node, j, account)
	if err := x.run(node.Left, demand{stopsEarly: want.stopsEarly}, probe); err != nil {
		return err
	}
	return j.Finish()
}

func leaderOnly(out sink) sink {
	return func(w *Worker, batch vector.Batch) error {
		if w.Index > 0 {
			return errs.Unsupported("PASTE JOIN of rows that have no order; sort them, or set max_threads = 1")
		}
		return out(w, batch)
	}
}

// fillKeyFilters fills a join's slots. They last until the account is closed.
func (x *execution) fillKeyFilters(node *plan.Join, j *join.Join, account *memory.Account) {
	if x.keyFilters == nil {
		x.keyFilters = keyFilters{}
	}
	for _, slot := range node.Filters {
		values := j.KeyValues(slices.Index(node.Keys, slot.JoinKey))
		x.keyFilters[slot] = keyfilter.New(x.team.Leader().Arena, account, slot.Right.Type(), values, slot.NullSafe)
	}
}
