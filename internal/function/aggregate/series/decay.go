package series

import (
	"math"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Decayed holds values, in X, that shrink with the time since theirs, in Y. Its numbers are as of
// the latest time or, if it follows rows, as of the last row's. It is stored as Sum and that time.
type Decayed struct {
	// HalfLife is the time in which a value halves.
	HalfLife        float64
	FollowsRows     bool
	Sum, Count, Max float64
	time            float64
}

// Bytes returns 0.
func (d *Decayed) Bytes() int { return 0 }

// Add takes in rows.
func (d *Decayed) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		d.Merge(&Decayed{Sum: rows.X[i], Count: 1, Max: rows.X[i], time: rows.Y[i]})
	}
}

// Merge takes in later rows.
func (d *Decayed) Merge(other *Decayed) {
	if d.FollowsRows && d.Count == 0 {
		d.Sum, d.Count, d.Max, d.time = other.Sum, other.Count, other.Max, other.time
		return
	}
	now := max(d.time, other.time)
	if d.FollowsRows {
		now = other.time
	}
	mine, theirs := math.Exp2((d.time-now)/d.HalfLife), math.Exp2((other.time-now)/d.HalfLife)
	d.Sum, d.Count = float64(d.Sum*mine)+float64(other.Sum*theirs), float64(d.Count*mine)+float64(other.Count*theirs)
	d.Max, d.time = max(d.Max*mine, other.Max*theirs), now
}

// MovingAverage returns the sum over the weight of a value at every unit of time.
func (d *Decayed) MovingAverage() float64 { return d.Sum * (1 - math.Exp2(-1/d.HalfLife)) }

// Append appends the stored form.
func (d *Decayed) Append(dst []byte) []byte { return wire.Append(dst, d.Sum, d.time) }

// Read reads the stored form.
func (d *Decayed) Read(r *wire.Reader) { d.Sum, d.time = wire.Read[float64](r), wire.Read[float64](r) }
