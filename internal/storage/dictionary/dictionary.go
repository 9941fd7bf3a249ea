// Package dictionary holds the rows of a dictionary or a Join table in memory, and finds them by key.
//
// ClickHouse's layouts differ mostly in how they trade memory for speed. Here all that answer alike
// share one structure: the source's rows in columns, and an index that gives a row's number.
package dictionary

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Layout is a way to find the row for a key.
type Layout uint8

// The layouts.
const (
	Hashed     Layout = iota // by equality
	Ranged                   // by equality, and a point between two bounds
	IPTrie                   // by the longest network that has an address
	RegexpTree               // by the patterns that match a text
)

// A Column is a part of the key, a bound or an attribute.
type Column struct {
	Name    string
	Type    *types.Type
	Default vector.Vector // for a key that is not there
	// IsAttribute says that functions can ask for it.
	IsAttribute bool
}

// A Definition is the structure of a dictionary.
type Definition struct {
	Name    string // with its database
	Layout  Layout
	Columns []Column
	Key     []int // positions in Columns
	// TakeLast has the last row of a key, or the latest of its ranges, count in place of the first.
	TakeLast bool
	// ListsEveryRow keeps the other rows too, for reading as a table.
	ListsEveryRow bool
	// SkipNullKeys drops the rows whose key has a NULL.
	SkipNullKeys bool

	Low, High  int  // of Ranged: the positions of the bounds
	ZeroIfNull bool // a NULL bound is zero, not an open end

	Order       Order
	Parent      int    // the position of the hierarchical attribute, or 0
	RegexpFlags string // of RegexpTree, such as "is"

	IsJoin       bool // it is a Join table
	TakesJoinGet bool
	UseNulls     bool // joinGet gives NULL for a key that is not there
}

// Position returns where a column is, or -1.
func (d *Definition) Position(name string) int {
	return slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == name })
}

// KeyTypes returns the types of the key's parts.
func (d *Definition) KeyTypes() []*types.Type {
	list := make([]*types.Type, len(d.Key))
	for i, position := range d.Key {
		list[i] = d.Columns[position].Type
	}
	return list
}

// A Dictionary is a definition with its rows, as one statement sees them.
type Dictionary struct {
	*Definition
	Rows float64 // an estimate
	// Load returns the rows, and reads them when it is first called. Workers may call it at once.
	Load func() (*Data, error)
}
