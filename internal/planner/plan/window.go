package plan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// Window adds a column for each call. Its input is sorted by PartitionBy and then OrderBy,
// and it keeps that order.
type Window struct {
	Unary
	PartitionBy []*expr.Column
	OrderBy     []SortKey
	Calls       []WindowCall
}

// A WindowCall is one window function of a node.
type WindowCall struct {
	Func   *window.Func
	Args   []*expr.Column
	Output *expr.Column
}

func (w *Window) Columns() []*expr.Column {
	columns := slices.Clone(w.Input.Columns())
	for _, call := range w.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// Order returns what the input must be sorted by.
func (w *Window) Order() (keys []SortKey) {
	for _, column := range w.PartitionBy {
		keys = append(keys, SortKey{Column: column})
	}
	return append(keys, w.OrderBy...)
}
