package final

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Inserted applies the engine's rule to the rows of a new part, as optimize_on_insert does. They
// hold the scan's output and then any columns that the order needs, flat and sorted.
//
// Unlike FINAL, it keeps the rows that are to cancel those of older parts. In a merge, origins has a
// number for the part of each row, which is 0 unless that part is merged itself. In an insert it is nil.
func Inserted(w *workers.Worker, env *function.Env, of *plan.Scan, rows vector.Batch, order sorting.Order, origins []uint64) (_ vector.Batch, err error) {
	m := &merge{Request: scan.Request{Team: w.Team, Env: env, Scan: of}, row: expr.List(of.Output), order: slices.Clip(order)}
	for _, e := range m.row {
		m.types = append(m.types, e.Type())
	}
	engine := of.Table.Engine
	engine.IsDeleted = ""
	if engine.Family == catalog.Collapsing {
		m.rule = m.collapsingInserted(engine, origins)
	} else if m.rule, err = m.newRule(engine); err != nil {
		return vector.Batch{}, err
	}
	return m.rule(w, newGroups(w.Arena, rows, vector.Sequence(w.Arena, rows.Rows), order))
}

// collapsingInserted keeps the oldest row of sign -1 and the newest of sign 1, each unless the other
// sign outnumbers it. If they are as many and the newest row is of sign -1, it keeps neither.
func (m *merge) collapsingInserted(engine catalog.Engine, origins []uint64) rule {
	sign := m.placeColumn(engine.Sign)
	return m.choosing(func(a *vector.Arena, kept []uint32, g groups) ([]uint32, error) {
		if origins != nil {
			g = splitMerged(a, g, origins, func(part uint64) bool { return part > 0 })
		}
		signs := vector.Values[int8](a, g.columns[sign])
		for group := range g.count() {
			rows := g.at(group)
			balance, state, err := m.tally(signs, rows)
			if err != nil {
				return nil, err
			}
			if balance == 0 && signs[rows[len(rows)-1]] == -1 {
				continue
			}
			if balance <= 0 {
				kept = append(kept, rows[slices.IndexFunc(rows, func(row uint32) bool { return signs[row] == -1 })])
			}
			if balance >= 0 {
				kept = append(kept, state)
			}
		}
		return kept, nil
	})
}
