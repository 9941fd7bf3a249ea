package scan

import "time"

const (
	// sampleRows is how many rows a stage must have been timed on to be judged. Fewer would
	// measure the opening of its files.
	sampleRows = 128 << 10
	// swapMargin is how much better a stage must be to overtake another, so that noise changes nothing.
	swapMargin = 2
)

// A meter measures what a stage costs, its reading included, and what it achieves.
type meter struct {
	rows           int // of the segments that it was given
	tested, passed int // the live ones among them
	elapsed        time.Duration
}

func (m *meter) record(before, after segment, elapsed time.Duration) {
	if m.rows > 8*sampleRows { // the data changes along a part, so the past fades
		*m = meter{m.rows / 2, m.tested / 2, m.passed / 2, m.elapsed / 2}
	}
	*m = meter{m.rows + before.rows, m.tested + before.alive, m.passed + after.alive, m.elapsed + elapsed}
}

// cost is the time that the stage takes for a row, over the share of rows that it removes.
func (m *meter) cost() float64 {
	const leastShare = 1e-3
	removed := float64(m.tested-m.passed) / float64(m.tested)
	return float64(m.elapsed) / float64(m.rows) / max(removed, leastShare)
}

func (m *meter) isCheaperThan(other *meter) bool {
	return min(m.rows, other.rows) >= sampleRows && swapMargin*m.cost() < other.cost()
}

// adapt lets the stage after the one at depth overtake it. Neither is at work at the time.
//
// Once a column of the part turns out to be computed in a way that can fail, the order stays:
// an earlier step may be what keeps the bad rows from it.
func (r *Reader) adapt(depth int) {
	pair := r.chain[depth:]
	if pair[0].movable && pair[1].movable && !r.columns.fallible && pair[1].meter.isCheaperThan(&pair[0].meter) {
		pair[0], pair[1] = pair[1], pair[0]
	}
}
