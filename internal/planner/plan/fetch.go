package plan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
)

// Fetch adds columns of a table to a few of its rows, each of which comes at most once.
// It keeps their order.
type Fetch struct {
	Unary
	Table        *Table
	Part, Offset *expr.Column // of the input: the rows' _part_index and _part_offset
	Fetched      []*expr.Column
	// FirstRead is set if the rows were found without reading any column.
	FirstRead bool
}

func (f *Fetch) Columns() []*expr.Column { return slices.Concat(f.Input.Columns(), f.Fetched) }
