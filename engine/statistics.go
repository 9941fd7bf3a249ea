package engine

import (
	"sync"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/scan/sample"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Statistics returns what the optimizer may ask of the query's tables.
func (q *Query) Statistics() plan.Statistics { return statistics{q} }

type statistics struct{ query *Query }

func (s statistics) SelectedRows(node *plan.Scan) (rows int) {
	for _, selected := range s.SelectedRowsByPart(node) {
		rows += selected
	}
	return rows
}

func (s statistics) SelectedRowsByPart(node *plan.Scan) []int {
	rows := make([]int, len(node.Table.Snapshot.Parts))
	err := s.query.do(func(x *execution) error {
		request := x.scanRequest(beforeSlots(&plan.Scan{Table: node.Table, Final: node.Final, Conditions: node.Conditions}))
		env, options := *x.env, *x.env.Settings
		options.SkipIndexes = false // they cost too much to be read twice
		env.Settings, request.Env = &options, &env
		selected, err := x.prune(request, true)
		for _, p := range selected.parts {
			granules, err := p.Granules(x.ctx)
			if err != nil {
				return err
			}
			for _, r := range p.Ranges {
				rows[p.Index] += granules.Rows(r.Begin, r.End)
			}
		}
		return err
	})
	if err != nil {
		for i, p := range node.Table.Snapshot.Parts {
			rows[i] = p.Rows
		}
	}
	return rows
}

func (s statistics) FitPrimaryKey(table *plan.Table, parts []*catalog.TablePart) []bool {
	fit := make([]bool, len(parts))
	_ = s.query.do(func(x *execution) error { // what fails does not fit
		key, err := index.BindKey(table, table.PrimaryKey, x.env.WriterZone())
		if err != nil {
			return err
		}
		request := index.Request{Context: x.team.Context()}
		table.Snapshot.With(parts).Preload(request.Context, func(p *catalog.TablePart) { _, _ = key.VerifySample(request, p) })
		for i, p := range parts {
			result, err := key.VerifySample(request, p)
			fit[i] = err == nil && result == index.Verified
		}
		return nil
	})
	return fit
}

func (s statistics) Read(node *plan.Scan, visit func(vector.Batch) error) error {
	return s.query.do(func(x *execution) error {
		request := x.scanRequest(node)
		request.Progress = nil
		selected, err := x.prune(request, true)
		if err != nil {
			return err
		}
		var mu sync.Mutex
		return scan.Run(request, selected.parts, func(_ *Worker, batch vector.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			return visit(batch)
		})
	})
}

func (s statistics) Column(table *plan.Table, column *expr.Column) *plan.ColumnStatistics {
	return describe(s.query, table, column, sample.Column)
}

func (s statistics) Sample(table *plan.Table, column *expr.Column) *plan.Sample {
	return describe(s.query, table, column, sample.Rows)
}

func describe[T any](q *Query, table *plan.Table, column *expr.Column, read func(scan.Request) (*T, error)) (found *T) {
	_ = q.do(func(x *execution) (err error) {
		request := x.scanRequest(&plan.Scan{Table: table, Output: []*expr.Column{column}})
		request.Progress = nil
		found, err = read(request)
		return err
	})
	return found
}
