package plan

import (
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A Table is one use of a MergeTree table in a query, with columns of its own. Its methods
// may add columns, so they are called before workers start.
type Table struct {
	*catalog.Table
	Snapshot *catalog.Snapshot
	// Bind binds an expression of the definition, such as a key or a DEFAULT, over this
	// table's columns. ALIAS columns are expanded. Types that name no zone are in the given one.
	Bind func(e parse.Expr, zone *calendar.Zone) (expr.Expr, error)
	// Open returns a use of some other parts, or of a projection's, that binds as this one does.
	Open func(table *catalog.Table, snapshot *catalog.Snapshot) *Table

	columns map[Origin]*expr.Column
	origins map[*expr.Column]Origin
}

// An Origin says where the values of one of a Table's columns come from.
type Origin struct {
	Name      string // of a column that is no ALIAS, or of a virtual one
	Subcolumn string // the path into it, if not all of it is wanted
	Virtual   bool
}

// VirtualColumns holds the types of the columns that every table has, unless it has its own of that name.
var VirtualColumns = map[string]*types.Type{
	"_database":             types.LowCardinality(types.String),
	"_table":                types.LowCardinality(types.String),
	"_part":                 types.LowCardinality(types.String),
	"_partition_id":         types.LowCardinality(types.String),
	"_part_index":           types.UInt64,
	"_part_starting_offset": types.UInt64,
	"_part_data_version":    types.UInt64,
	"_part_offset":          types.UInt64,
	"_block_number":         types.UInt64,
	"_block_offset":         types.UInt64,
	"_row_exists":           types.UInt8,
	"_sample_factor":        types.Float64,
}

// ColumnOf returns the one column for an origin, whose values have the given type.
func (t *Table) ColumnOf(origin Origin, typ *types.Type) *expr.Column {
	column := t.columns[origin]
	if column == nil {
		if t.columns == nil {
			t.columns, t.origins = make(map[Origin]*expr.Column), make(map[*expr.Column]Origin)
		}
		if column = expr.NewColumn(origin.Name, typ); origin.Subcolumn != "" {
			column.Name += "." + origin.Subcolumn
		}
		t.columns[origin], t.origins[column] = column, origin
	}
	return column
}

// OriginOf is the inverse of ColumnOf.
func (t *Table) OriginOf(column *expr.Column) (Origin, bool) {
	origin, ok := t.origins[column]
	return origin, ok
}

// Rows returns how many rows the table's parts hold.
func (t *Table) Rows() (rows int) {
	for _, p := range t.Snapshot.Parts {
		rows += p.Rows
	}
	return rows
}
