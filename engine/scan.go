package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/scan/final"
	"github.com/mergetree/mergetree/internal/storage/column"
)

func (x *execution) scan(node *plan.Scan, want demand, out workers.Sink) error {
	if counted, err := scan.CountRows(scan.Request{Team: x.team, Env: x.env, Scan: node}, out); counted || err != nil {
		x.holding.track(node, nil)
		return err
	}
	selected, err := x.selectFor(node)
	if err != nil {
		return err
	}
	request := selected.Request
	request.Quota = x.quota
	defer x.recordScan(request.Totals)
	x.holding.track(node, request.Totals)
	defer x.holding.track(node, nil)
	if node.Final {
		return final.Run(request, selected.parts, out)
	}
	request.Kept = want.kept
	volatile := func(step plan.Step) bool { return expr.IsVolatile(step.Condition) }
	if want.threshold != nil && slices.Contains(node.Output, want.sortedBy) && !slices.ContainsFunc(node.Steps, volatile) {
		request.Threshold, request.SortedBy = want.threshold, want.sortedBy
	}
	return scan.Run(request, selected.parts, out)
}

func (x *execution) scanRequest(node *plan.Scan) scan.Request {
	columns := column.Options{StateLength: registry.StateLength, Salvage: x.env.Settings.Salvage, Budget: x.budget}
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
