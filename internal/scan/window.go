package scan

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A window is some consecutive granules of a part, and which of their rows are still wanted.
type window struct {
	from, to int
	ahead    int // at least to; the granules before it are sure to come this far down the chain

	firstRow, rows int
	live           []uint8 // a mask; nil if all rows are alive
	alive          int
	thinned        bool // rows may have died for another reason than deletion and the steps
	kept           bool // the values that are loaded for it will be kept as they are
}

func newWindow(granules *part.Granules, from, to, ahead int) window {
	rows := granules.Rows(from, to)
	return window{from: from, to: to, ahead: ahead, firstRow: granules.Starts[from], rows: rows, alive: rows}
}

// cut returns some of the window's granules.
func (w window) cut(granules *part.Granules, from, to, ahead int) window {
	piece := newWindow(granules, from, to, ahead)
	if piece.thinned = w.thinned; w.live == nil {
		return piece
	}
	return piece.only(w.live[piece.firstRow-w.firstRow:][:piece.rows])
}

// only returns the window with exactly the rows of a mask alive.
func (w window) only(mask []uint8) window {
	if w.live, w.alive = mask, simd.Count(mask); w.alive == w.rows {
		w.live = nil
	}
	return w
}

// and returns the window without the rows that are false in a mask. A nil mask is all true.
func (w window) and(a *vector.Arena, mask []uint8) window {
	switch {
	case mask == nil:
		return w
	case w.live == nil:
		return w.only(mask)
	}
	both := vector.Alloc[uint8](a, w.rows)
	simd.And(both, w.live, mask)
	return w.only(both)
}

// nextRun returns the first run of granules, from the given one on, that all have a live row.
// If there is none, both results are w.to.
func (w window) nextRun(granules *part.Granules, from int) (begin, end int) {
	switch w.alive {
	case 0:
		return w.to, w.to
	case w.rows:
		return from, w.to
	}
	hasLife := func(granule int) bool {
		return simd.Count(w.live[granules.Starts[granule]-w.firstRow:granules.Starts[granule+1]-w.firstRow]) > 0
	}
	for begin = from; begin < w.to && !hasLife(begin); {
		begin++
	}
	for end = min(begin+1, w.to); end < w.to && hasLife(end); {
		end++
	}
	return begin, end
}

// onLiveRows computes a value from columns of the window without showing it any dead row.
// In the result, those have arbitrary values.
func (w window) onLiveRows(a *vector.Arena, columns []vector.Vector, compute func(vector.Batch) (vector.Vector, error)) (vector.Vector, error) {
	batch := vector.Batch{Columns: columns, Rows: w.rows}
	if w.live == nil {
		return compute(batch)
	}
	rows := vector.Select(a, w.live)
	value, err := compute(batch.Take(a, rows))
	if err != nil {
		return nil, err
	}
	return vector.Scatter(a, value, rows, w.rows), nil
}
