package plan

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A SortKey is one column of an order.
type SortKey struct {
	Column     *expr.Column
	Descending bool
	NullsFirst bool // of NULL and NaN, whatever the direction
}

// Nulls returns the order to compare with, before the result is reversed for Descending.
func (k SortKey) Nulls() vector.NullOrder {
	if k.NullsFirst == k.Descending {
		return vector.NullsHigh
	}
	return vector.NullsLow
}

// Top is the first Limit rows in an order. A Limit of 0 stands for all rows.
type Top struct {
	Keys  []SortKey
	Limit uint64
}

// Sort orders its input. With one thread, equal rows keep their order. The nodes above
// it, up to the next that groups or joins, keep its order.
type Sort struct {
	Unary
	Top
}

// NoLimit is the Count of a Limit that only skips.
const NoLimit = math.MaxUint64

// Limit skips Offset rows, gives Count, and then stops its input.
type Limit struct {
	Unary
	Offset, Count uint64
	Ties          []SortKey // WITH TIES: also the rows that equal the last one in these keys
}

// Fill is ORDER BY ... WITH FILL over sorted input. The rows that it adds repeat Prefix,
// and otherwise hold defaults.
type Fill struct {
	Unary
	Prefix      []*expr.Column // the sort keys before the first that is filled
	Keys        []FillKey
	Interpolate []Interpolation
}

// A FillKey is a sort key whose gaps are filled.
type FillKey struct {
	SortKey
	From, To *expr.Const // of the column's type; nil if not given
	Next     expr.Expr   // the value one step after Column, of the column's type
	Stale    expr.Expr   // STALENESS: the value at which filling after Column stops; or nil
}

// An Interpolation gives a column of an added row as an expression of the row before it.
type Interpolation struct {
	Column *expr.Column
	Expr   expr.Expr
}
