package sketch

import "slices"

// InCellOrder puts distinct items in the order in which a set of ClickHouse's would list them, had they
// been added in the given order. An item's hash is hashes[item], and is zero only for zero and the empty string.
//
// That set keeps such an item apart and lists it first. The others lie in cells with linear probing. There are size of
// them at first, and four times as many when over half are taken, or twice as many from 2^23 on.
func InCellOrder(items []uint32, hashes []uint64, size int) {
	if len(items) < 2 {
		return
	}
	var few [16]uint32
	cells, zero := slices.Grow(few[:0], size)[:size], uint32(0) // each holds an item plus one
	for n, item := range items {
		if hashes[item] == 0 {
			zero = item + 1
			continue
		}
		if insert(cells, item+1, hashes); n+1 > len(cells)/2 {
			cells = grown(cells, hashes)
		}
	}
	listed := items[:0]
	if zero != 0 {
		listed = append(listed, zero-1)
	}
	for _, cell := range cells {
		if cell != 0 {
			listed = append(listed, cell-1)
		}
	}
}

func insert(cells []uint32, cell uint32, hashes []uint64) {
	mask := uint64(len(cells) - 1)
	at := hashes[cell-1] & mask
	for cells[at] != 0 {
		at = (at + 1) & mask
	}
	cells[at] = cell
}

// grown moves the items one by one within the larger table, where those yet to move still take up room.
func grown(old []uint32, hashes []uint64) []uint32 {
	factor := 4
	if len(old) >= 1<<23 {
		factor = 2
	}
	cells := make([]uint32, factor*len(old))
	copy(cells, old)
	for at := 0; at < len(old) || at < len(cells) && cells[at] != 0; at++ {
		if cell := cells[at]; cell != 0 {
			cells[at] = 0
			insert(cells, cell, hashes)
		}
	}
	return cells
}
