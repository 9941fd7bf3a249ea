// Package sorting orders rows: all of them, within a memory budget, or just the first few.
// Every sort here is stable.
package sorting

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Key is one column of an order.
type Key struct {
	Column     int // its position in a batch
	Descending bool
	Nulls      vector.NullOrder // before the order is reversed for Descending
}

// An Order is the keys to sort by, the most significant first.
type Order []Key

// Compare orders row i of some columns against row j of others.
func (o Order) Compare(left []vector.Vector, i int, right []vector.Vector, j int) int {
	for _, key := range o {
		if order := key.compare(left[key.Column], i, right[key.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

func (k Key) compare(left vector.Vector, i int, right vector.Vector, j int) int {
	order := vector.Compare(left, i, right, j, k.Nulls)
	if k.Descending {
		return -order
	}
	return order
}

// keysOf returns the given rows of the key columns, and nil for the other columns.
func (o Order) keysOf(a *vector.Arena, columns []vector.Vector, rows []uint32) vector.Batch {
	keys := make([]vector.Vector, len(columns))
	for _, key := range o {
		keys[key.Column] = columns[key.Column]
	}
	return vector.Batch{Columns: keys}.Take(a, rows)
}

// newRows returns a builder of rows with the given columns.
func newRows(account *memory.Account, columns []*types.Type) *vector.Tuple {
	rows := &vector.Tuple{Fields: make([]vector.Vector, len(columns))}
	for i, t := range columns {
		rows.Fields[i] = vector.NewIn(account, t)
	}
	return rows
}

func asTuple(batch vector.Batch) *vector.Tuple {
	return &vector.Tuple{Fields: batch.Columns, Rows: batch.Rows}
}
