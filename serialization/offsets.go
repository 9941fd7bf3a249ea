package serialization

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// newOffsets returns the offsets of some rows, with only the first one set.
func newOffsets(a *vector.Arena, rows int) []int {
	offsets := vector.Alloc[int](a, rows+1)
	offsets[0] = 0
	return offsets
}

func evenOffsets(a *vector.Arena, rows, size int) []int {
	offsets := vector.Alloc[int](a, rows+1)
	for i := range offsets {
		offsets[i] = i * size
	}
	return offsets
}

// takeOffsets reads a u64 size for each row.
func takeOffsets(a *vector.Arena, c *cursor, rows int) []int {
	sizes := c.take(rows, 8)
	offsets := newOffsets(a, rows)
	if !simd.PrefixSum(offsets[1:], sizes, 0) {
		c.corrupt("a size is impossibly large")
	}
	return offsets
}

// takeEnds reads a u64 end offset for each row.
func takeEnds(a *vector.Arena, c *cursor, rows int) []int {
	ends := view.Values[uint64](c.take(rows, 8))
	offsets := newOffsets(a, rows)
	for i, end := range ends {
		if offsets[i+1] = c.upTo(end, maxRows, "an offset"); offsets[i+1] < offsets[i] {
			c.corrupt("an array ends before it begins")
		}
	}
	return offsets
}
