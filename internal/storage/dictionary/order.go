package dictionary

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// An Order is how a layout of ClickHouse lists keys, which shows in arrays of them.
type Order uint8

// The orders.
const (
	BySource Order = iota
	ByKey
	ByHash // for a key of UInt64
)

// sortedBy returns the listed rows by the values of a column, and then in the dictionary's Order.
func (d *Data) sortedBy(column int) []uint32 {
	rows := slices.Clone(d.listed)
	switch d.Order {
	case ByKey:
		slices.SortFunc(rows, func(x, y uint32) int { return d.compare(d.Key[0], x, y) })
	case ByHash:
		rows = d.inHashOrder()
	case BySource:
	}
	slices.SortStableFunc(rows, func(x, y uint32) int { return d.compare(column, x, y) })
	return rows
}

// inHashOrder places the keys as the hashed layout does: by MurmurHash3's finalizer, with linear
// probing, in a table that is at most half full.
func (d *Data) inHashOrder() []uint32 {
	size := 256
	for size < 2*len(d.listed) {
		size *= 2
	}
	slots, keys := slices.Repeat([]uint32{d.Missing}, size), vector.Values[uint64](nil, d.columns[d.Key[0]])
	for _, row := range d.listed {
		hash := keys[row]
		hash = (hash ^ hash>>33) * 0xff51afd7ed558ccd
		hash = (hash ^ hash>>33) * 0xc4ceb9fe1a85ec53
		at := int((hash ^ hash>>33) % uint64(size))
		for slots[at] != d.Missing {
			at = (at + 1) % size
		}
		slots[at] = row
	}
	return slices.Clone(slices.DeleteFunc(slots, func(row uint32) bool { return row == d.Missing }))
}
