package window

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Block is whole partitions of sorted rows.
type Block struct {
	// Partitions holds the first row of each partition, and then the number of rows.
	Partitions []uint32
	// OrderBy holds the flat columns that each partition is sorted by.
	OrderBy    []vector.Vector
	Descending bool // of the first of these
	// Peers is like Partitions for the runs of rows that the order does not tell apart. If it is nil, it is found when needed.
	Peers []uint32
}

func (b *Block) peerGroups() []uint32 {
	if len(b.OrderBy) == 0 {
		return b.Partitions
	}
	if b.Peers == nil {
		rows := int(b.Partitions[len(b.Partitions)-1])
		starts := append(Changes(nil, b.OrderBy, 0, rows), 1)
		for _, start := range b.Partitions {
			starts[start] = 1
		}
		b.Peers = vector.Select(nil, starts)
	}
	return b.Peers
}

// Changes returns a mask of the rows, from one up to another, in which any of some flat
// columns differs from the row before. Row 0 does not.
func Changes(a *vector.Arena, columns []vector.Vector, from, to int) []uint8 {
	mask := vector.Zeros[uint8](a, to-from+1)[:to-from]
	first := max(from, 1)
	if first >= to {
		return mask
	}
	for _, column := range columns {
		markChanges(a, mask[first-from:], column, first)
	}
	return mask
}

// markChanges is vector.MarkChanges that does not compare Nullable values one by one.
func markChanges(a *vector.Arena, mask []uint8, column vector.Vector, first int) {
	nullable, ok := column.(*vector.Nullable)
	if !ok {
		vector.MarkChanges(mask, column, first)
		return
	}
	differ := vector.Zeros[uint8](a, len(mask))
	vector.MarkChanges(differ, nullable.Values, first)
	simd.AndNot(differ, differ, nullable.Nulls[first:][:len(mask)])
	simd.Or(mask, mask, differ)
	simd.MarkUnequal(mask, nullable.Nulls[first-1:], 1)
}

// A cursor is the rows of a block that are in hand. It only moves forward.
type cursor struct {
	frame    frame
	block    *Block
	from, to int
	account  *memory.Account
	stopped  func() error
	// reached is how far the searches for the two ends of a RANGE frame have come.
	reached [2]uint32
}

func (c *cursor) rows() int { return c.to - c.from }

// check is called during long work, with the memory that the function holds.
func (c *cursor) check(bytes int) error { return cmp.Or(c.stopped(), c.account.Resize(bytes)) }

// runs returns, for each row in hand, which of the runs with the given starts it is in.
func (c *cursor) runs(a *vector.Arena, starts []uint32) []uint32 {
	runs := vector.Alloc[uint32](a, c.rows())
	run, _ := slices.BinarySearch(starts, uint32(c.from+1))
	for i := range runs {
		run += int((starts[run] - uint32(c.from+i) - 1) >> 31) // one on if this row starts the next
		runs[i] = uint32(run - 1)
	}
	return runs
}

// limits returns, for each row in hand, where its run starts and ends.
func (c *cursor) limits(a *vector.Arena, starts []uint32) (first, end []uint32) {
	runs := c.runs(a, starts)
	return vector.Gather(a, starts, runs), vector.Gather(a, starts[1:], runs)
}
