package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func (x *execution) filter(node *plan.Filter, want demand, out workers.Sink) error {
	if expr.IsFalse(node.Condition) {
		return nil
	}
	inputs := node.Input.Columns()
	program, kept := expr.Compile(inputs, node.Condition), positions(inputs, node.Output)
	want.columns, want.kept = only(node.Output, expr.Columns(node.Condition)), nil
	if expr.IsVolatile(node.Condition) {
		want.threshold = nil
	}
	return x.run(node.Input, want, func(w *Worker, batch vector.Batch) error {
		mask, err := program.Mask(w.Arena, batch)
		if err != nil {
			return err
		}
		switch count := simd.Count(mask); {
		case count == 0:
			return nil
		case count == batch.Rows || len(kept) == 0:
			batch.Rows = count
			return out(w, pick(batch, kept))
		}
		return out(w, pick(batch, kept).Take(w.Arena, vector.Select(w.Arena, mask)))
	})
}

func (x *execution) project(node *plan.Project, want demand, out workers.Sink) error {
	program := expr.Compile(node.Input.Columns(), node.Exprs...)
	below := demand{columns: only(expr.Columns(node.Exprs...)), stopsEarly: want.stopsEarly}
	if at := slices.Index(node.Output, want.sortedBy); at >= 0 && !slices.ContainsFunc(node.Exprs, expr.IsVolatile) {
		if column, ok := node.Exprs[at].(*expr.Column); ok {
			below.threshold, below.sortedBy = want.threshold, column
		}
	}
	for i, e := range node.Exprs {
		if column, ok := e.(*expr.Column); ok && slices.Contains(want.kept, node.Output[i]) {
			below.kept = append(below.kept, column)
		}
	}
	return x.run(node.Input, below, func(w *Worker, batch vector.Batch) error {
		columns, err := program.Run(w.Arena, batch)
		if err != nil {
			return err
		}
		return out(w, vector.Batch{Columns: columns, Rows: batch.Rows})
	})
}
