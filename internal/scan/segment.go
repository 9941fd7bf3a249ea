package scan

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A segment is some consecutive granules of a part, and which of their rows are still wanted.
type segment struct {
	from, to int
	ahead    int // at least to; the granules before it are sure to come this far down the chain

	firstRow, rows  int
	live            []uint8 // a mask; nil if all rows are alive
	alive           int
	dynamicFiltered bool // a dynamic stage has dropped rows
	kept            bool // the values that are loaded for it will be kept as they are
}

func newSegment(granules *part.Granules, from, to, ahead int) segment {
	rows := granules.Rows(from, to)
	return segment{from: from, to: to, ahead: ahead, firstRow: granules.Starts[from], rows: rows, alive: rows}
}

// cut returns some of the segment's granules.
func (seg segment) cut(granules *part.Granules, from, to, ahead int) segment {
	piece := newSegment(granules, from, to, ahead)
	if piece.dynamicFiltered = seg.dynamicFiltered; seg.live == nil {
		return piece
	}
	return piece.only(seg.live[piece.firstRow-seg.firstRow:][:piece.rows])
}

// only returns the segment with exactly the rows of a mask alive.
func (seg segment) only(mask []uint8) segment {
	if seg.live, seg.alive = mask, simd.Count(mask); seg.alive == seg.rows {
		seg.live = nil
	}
	return seg
}

// and returns the segment without the rows that are false in a mask. A nil mask is all true.
func (seg segment) and(a *vector.Arena, mask []uint8) segment {
	switch {
	case mask == nil:
		return seg
	case seg.live == nil:
		return seg.only(mask)
	}
	both := vector.Alloc[uint8](a, seg.rows)
	simd.And(both, seg.live, mask)
	return seg.only(both)
}

// nextRun returns the first run of granules, from the given one on, that all have a live row.
// If there is none, both results are seg.to.
func (seg segment) nextRun(granules *part.Granules, from int) (begin, end int) {
	switch seg.alive {
	case 0:
		return seg.to, seg.to
	case seg.rows:
		return from, seg.to
	}
	hasLiveRow := func(granule int) bool {
		return simd.Count(seg.live[granules.Starts[granule]-seg.firstRow:granules.Starts[granule+1]-seg.firstRow]) > 0
	}
	for begin = from; begin < seg.to && !hasLiveRow(begin); {
		begin++
	}
	for end = min(begin+1, seg.to); end < seg.to && hasLiveRow(end); {
		end++
	}
	return begin, end
}

// onLiveRows computes a value from columns of the segment without showing it any dead row.
// In the result, those have arbitrary values.
func (seg segment) onLiveRows(a *vector.Arena, columns []vector.Vector, compute func(vector.Batch) (vector.Vector, error)) (vector.Vector, error) {
	batch := vector.Batch{Columns: columns, Rows: seg.rows}
	if seg.live == nil {
		return compute(batch)
	}
	rows := vector.Select(a, seg.live)
	value, err := compute(batch.Take(a, rows))
	if err != nil {
		return nil, err
	}
	return vector.Scatter(a, value, rows, seg.rows), nil
}
