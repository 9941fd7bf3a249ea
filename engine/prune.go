package engine

import (
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
)

// A selection is a scan as it is about to run: with its slots filled, and what the indexes leave of its table.
type selection struct {
	scan.Request
	parts []index.SelectedPart
}

// prune is the one place where indexes are consulted. Only the leader, outside any sink, may ask for it in parallel.
func (x *execution) prune(request scan.Request, parallel bool) (*selection, error) {
	var each func(jobs int, job func(i int) error) error
	if parallel {
		each = x.each
	}
	parts, err := scan.Select(request, each)
	return &selection{request, parts}, err
}

func (x *execution) each(jobs int, job func(i int) error) error {
	return x.team.Each(x.team.Size(), jobs, func(_ *Worker, i int) error { return job(i) })
}

// selectFor runs the subqueries that a scan depends on, and then prunes it, unless that has been done ahead.
func (x *execution) selectFor(node *plan.Scan) (*selection, error) {
	if ahead := x.prunedAhead[node]; ahead != nil {
		delete(x.prunedAhead, node)
		return ahead, nil
	}
	filled, err := x.fillScan(node)
	if err != nil {
		return nil, err
	}
	request := x.scanRequest(filled)
	if slices.ContainsFunc(filled.Conditions, expr.IsFalse) {
		return &selection{Request: request}, nil
	}
	if err := x.applyKeyFilters(&request); err != nil {
		return nil, err
	}
	return x.prune(request, true)
}

// beforeSlots returns a scan with only the conditions that are known before any subquery has run.
func beforeSlots(node *plan.Scan) *plan.Scan {
	known := *node
	known.Conditions = slices.DeleteFunc(slices.Clone(node.Conditions), expr.HasSlots)
	return &known
}

// fewGranules bounds the rows of a look-up.
const fewGranules = 8

// selectsFew prunes a scan ahead of its run, and reports whether only a few granules are left.
func (x *execution) selectsFew(node *plan.Scan) (bool, error) {
	if len(node.Conditions) == 0 {
		return false, nil
	}
	selected, err := x.selectFor(node)
	if err != nil {
		return false, err
	}
	x.prunedAhead = map[*plan.Scan]*selection{node: selected}
	granules := 0
	for _, p := range selected.parts {
		for _, r := range p.Ranges {
			granules += r.End - r.Begin
		}
	}
	return granules <= fewGranules, nil
}

// Indexes says what each index would leave of a scan's table. It reads no column, and runs no subquery.
func (q *Query) Indexes(node *plan.Scan) (used []stats.IndexStats, err error) {
	err = q.do(func(x *execution) error {
		known := beforeSlots(node)
		known.Steps = nil
		selected, err := x.prune(x.scanRequest(known), true)
		used = selected.Totals.Indexes
		return err
	})
	return used, err
}
