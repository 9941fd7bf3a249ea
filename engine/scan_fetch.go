package engine

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
)

// fetch holds its input, which is few rows in order and so from one worker, and then reads the rest of them.
func (x *execution) fetch(node *plan.Fetch, out workers.Sink) error {
	inputs := node.Input.Columns()
	rows := vector.New(types.Tuple(typesOf(inputs)...)).(*vector.Tuple)
	err := x.run(node.Input, demand{}, func(_ *Worker, batch vector.Batch) error {
		rows.Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
		return nil
	})
	if x.holding.track(node, nil); err != nil || rows.Rows == 0 {
		return err
	}
	w := x.team.Leader()
	defer w.Arena.Rewind(w.Arena.Mark())
	request := x.scanRequest(&plan.Scan{Table: node.Table, Output: node.Fetched})
	places := pick(rows.Batch(), positions(inputs, []*expr.Column{node.Part, node.Offset})).Columns
	fetched, err := scan.Fetch(request, vector.Values[uint64](nil, places[0]), vector.Values[uint64](nil, places[1]))
	if !node.FirstRead { // the scan has counted these granules
		request.Totals.RowsRead.Store(0)
	}
	if x.recordScan(request.Totals); err != nil {
		return err
	}
	return out(w, vector.Batch{Columns: append(rows.Fields, fetched.Columns...), Rows: rows.Rows})
}
