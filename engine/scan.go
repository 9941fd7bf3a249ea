package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/scan/final"
	"github.com/mergetree/mergetree/internal/storage/column"
)

func (x *execution) scan(node *plan.Scan, want demand, out sink) error {
	request := x.scanRequest(node)
	if x.early.Scan == node {
		request, x.early = x.early, scan.Request{}
	}
	if err := x.applyKeyFilters(&request); err != nil {
		return err
	}
	defer x.recordScan(request.Totals)
	x.holding.track(node, request.Totals)
	defer x.holding.track(node, nil)
	if node.Final {
		return final.Run(request, out)
	}
	request.Kept = want.kept
	volatile := func(step plan.Step) bool { return expr.IsVolatile(step.Condition) }
	if want.threshold != nil && slices.Contains(node.Output, want.sortedBy) && !slices.ContainsFunc(node.Steps, volatile) {
		request.Threshold, request.SortedBy = want.threshold, want.sortedBy
	}
	return scan.Run(request, out)
}

// fewGranules bounds the rows of a look-up.
const fewGranules = 8

// selectsFew consults a scan's indexes before it runs, and reports whether they leave only a few granules.
func (x *execution) selectsFew(node *plan.Scan) (bool, error) {
	if len(node.Conditions) == 0 {
		return false, nil
	}
	x.early = x.scanRequest(node)
	parts, err := scan.Select(x.early)
	granules := 0
	for _, p := range parts {
		for _, r := range p.Ranges {
			granules += r.End - r.Begin
		}
	}
	return granules <= fewGranules, err
}

func (x *execution) scanRequest(node *plan.Scan) scan.Request {
	columns := column.Options{StateLength: aggregate.StateLength, Salvage: x.env.Settings.Salvage, Budget: x.budget}
	return scan.Request{
		Team: x.team, Env: x.env, Scan: node, Columns: columns, Temporary: x.engine.Temporary, Totals: new(scan.Totals),
		Progress: x.Progress,
	}
}

func (x *execution) recordScan(totals *scan.Totals) {
	x.Record(func(figures *stats.Stats) {
		figures.RowsRead += totals.RowsRead.Load()
		figures.BytesRead += totals.BytesRead.Load()
		figures.Indexes = append(figures.Indexes, totals.Indexes...)
		stats.Lose(figures, totals.Lost)
	})
}
