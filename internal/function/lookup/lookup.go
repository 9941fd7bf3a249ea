// Package lookup finds the rows of a vector among constant keys, as IN and transform must.
// Values match if they would fall in one group: NULL matches NULL, and floats match by their bits.
package lookup

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Table holds the keys. It is safe for concurrent use.
type Table struct {
	null uint32 // the place of NULL

	few []uint64 // the keys' bits, if they are narrow and few

	// Narrow keys that lie close together are found by their distance from the least,
	// and others by their number in a hash table.
	least  uint64
	hashed *hashtable.Table
	places []uint32 // by distance or number, and then a 0 for all other values
}

// New returns the table of keys that have type t, with or without Nullable.
func New(t *types.Type, keys vector.Vector) *Table {
	keys, nulls := vector.SplitNulls(nil, vector.Flatten(nil, keys))
	table, rows := &Table{null: uint32(slices.Index(nulls, 1) + 1)}, vector.Sequence(nil, keys.Len())
	if nulls != nil {
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return nulls[row] != 0 })
		keys = keys.Take(nil, rows)
	}
	slots := table.closeSlots(keys)
	if slots == nil {
		fields := []*types.Type{t.Bare()}
		if t.Bare().Kind == types.KindTuple && len(t.Bare().Elems) > 0 {
			fields = t.Bare().Elems
		}
		slots, table.hashed = make([]uint32, len(rows)), hashtable.New(fields)
		table.hashed.Insert(nil, fieldsOf(keys), len(rows), slots)
		table.places = make([]uint32, table.hashed.Len()+1)
	}
	for i, slot := range slices.Backward(slots) {
		table.places[slot] = rows[i] + 1
	}
	return table
}

// fieldsOf takes a tuple apart, since plain fields are hashed much faster.
func fieldsOf(v vector.Vector) []vector.Vector {
	if tuple, ok := v.(*vector.Tuple); ok && len(tuple.Fields) > 0 {
		return tuple.Fields
	}
	return []vector.Vector{v}
}

// Find returns, for each row of v, the place of the first key that matches it, counted
// from 1, or 0. v has the keys' type, with or without Nullable.
func (t *Table) Find(a *vector.Arena, v vector.Vector) []uint32 {
	if dict, ok := v.(*vector.Dict); ok && dict.Values.Len() <= dict.Len() {
		return vector.Gather(a, t.Find(a, dict.Values), dict.Codes)
	}
	v, nulls := vector.SplitNulls(a, vector.Unwrap(a, v))
	found, places := vector.Alloc[uint32](a, v.Len()), t.places
	if t.hashed == nil {
		for i, word := range wordsOf(a, v.(vector.Raw)) {
			found[i] = places[min(word-t.least, uint64(len(places)-1))]
		}
	} else {
		t.hashed.Find(a, fieldsOf(v), len(found), found)
		for i, number := range found {
			found[i] = places[min(number, uint32(len(places)-1))]
		}
	}
	for row, null := range nulls {
		if null != 0 {
			found[row] = t.null
		}
	}
	return found
}

// Contains returns 1 for each row of v that matches a key, and 0 for the others.
func (t *Table) Contains(a *vector.Arena, v vector.Vector) []uint8 {
	mask := vector.Alloc[uint8](a, v.Len())
	switch raw, isRaw := v.(vector.Raw); {
	case isRaw && t.few != nil:
		t.compare(a, mask, raw)
	case t.hashed != nil && isBare(v): // the places would cost a cache miss each
		numbers := vector.Alloc[uint32](a, v.Len())
		t.hashed.Find(a, fieldsOf(v), len(numbers), numbers)
		simd.Compare(mask, numbers, simd.NotEqual, hashtable.NotFound)
	default:
		simd.Compare(mask, t.Find(a, v), simd.NotEqual, 0)
	}
	return mask
}

// isBare reports whether a vector is neither encoded nor Nullable.
func isBare(v vector.Vector) bool {
	switch v.(type) {
	case *vector.Dict, *vector.Const, *vector.Nullable:
		return false
	}
	return true
}
