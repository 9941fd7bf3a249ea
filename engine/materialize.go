package engine

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/rowstore"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// store runs a node and keeps its rows. It also gives them to out, unless that is nil.
func (x *execution) store(node plan.Node, out workers.Sink) (*rowstore.Store, error) {
	rows := rowstore.New(x.team, typesOf(node.Columns()), x.tempDir)
	err := x.run(node, demand{}, func(w *Worker, batch vector.Batch) error {
		if err := rows.Add(w, batch); err != nil || out == nil {
			return err
		}
		return out(w, batch)
	})
	if err != nil {
		rows.Close()
		return nil, err
	}
	return rows, nil
}

func (x *execution) reread(node *plan.Reread, out workers.Sink) (err error) {
	rows := x.dependencies.tables[node.Table]
	if rows == nil {
		if node.Table.IsWork {
			return errs.Unsupported("a subquery of the recursive %s in a place that needs a constant", node.Table.Name)
		}
		if rows, err = x.store(node.Table.Query, nil); err != nil {
			return err
		}
		x.dependencies.setTable(node.Table, rows)
	}
	columns := positions(node.Table.Query.Columns(), node.Sources)
	return rows.Each(plan.IsOrdered(node), func(w *Worker, batch vector.Batch) error { return out(w, pick(batch, columns)) })
}

func (x *execution) recursive(node *plan.Recursive, out workers.Sink) error {
	defer x.dependencies.setTable(node.Work, nil)
	for round, query := 0, node.Start; ; round, query = round+1, node.Step {
		rows, err := x.store(query, out)
		if err != nil {
			return err
		}
		x.dependencies.forget(node.Step)
		if x.dependencies.setTable(node.Work, rows); rows.Len() == 0 {
			return nil
		}
		if round > node.MaxDepth {
			return errs.Limit("%s recurses deeper than max_recursive_cte_evaluation_depth, which is %d", node.Work.Name, node.MaxDepth)
		}
	}
}
