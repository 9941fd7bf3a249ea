// Package series holds the aggregate functions of values that follow each other in time.
package series

import (
	"math"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// An Arithmetic is that of one type, on the bits of its numbers.
type Arithmetic struct {
	Width int
	Less  func(x, y uint64) bool
	// AddRise returns sum + (to − from).
	AddRise func(sum, from, to uint64) uint64
}

// Rises adds up the increases from each value in Words to the next. If Times is set, Extra holds times,
// which decide the order in which two of these merge.
//
// It is stored as the sum, the first value and its time, the last value and its time, and whether there was one.
type Rises struct {
	Values, Times *Arithmetic
	Sum           uint64
	first, last   stamped
	seen          bool
}

type stamped struct{ value, time uint64 }

// Bytes returns 0.
func (s *Rises) Bytes() int { return 0 }

func (s *Rises) rise(from, to uint64) {
	if s.Values.Less(from, to) {
		s.Sum = s.Values.AddRise(s.Sum, from, to)
	}
}

// Add takes in rows.
func (s *Rises) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		next := stamped{value: rows.Words[i]}
		if s.Times != nil {
			next.time = rows.Extra[i]
		}
		if s.seen {
			s.rise(s.last.value, next.value)
		} else {
			s.first, s.seen = next, true
		}
		s.last = next
	}
}

func (s *Rises) precedes(other *Rises) bool {
	less := s.Times.Less
	return less(s.last.time, other.first.time) ||
		s.last.time == other.first.time && (less(s.last.time, other.last.time) || less(s.first.time, other.first.time))
}

// Merge joins two runs. As in ClickHouse, one that overlaps in time adds nothing.
func (s *Rises) Merge(other *Rises) {
	earlier, later := *s, *other
	switch {
	case !other.seen:
		return
	case !s.seen:
		*s = *other
		return
	case s.Times == nil || s.precedes(other):
	case other.precedes(s):
		earlier, later = later, earlier
	default:
		if s.Values.Less(s.first.value, other.first.value) {
			s.first.value, s.last.value = other.first.value, other.last.value
		}
		return
	}
	s.rise(earlier.last.value, later.first.value)
	s.Sum, s.first, s.last = s.Values.AddRise(s.Sum, 0, other.Sum), earlier.first, later.last
}

func (s *Rises) timeWidth() int {
	if s.Times == nil {
		return 0
	}
	return s.Times.Width
}

// Append appends the stored form.
func (s *Rises) Append(dst []byte) []byte {
	dst = wire.AppendWord(dst, s.Sum, s.Values.Width)
	for _, end := range []stamped{s.first, s.last} {
		dst = wire.AppendWord(wire.AppendWord(dst, end.value, s.Values.Width), end.time, s.timeWidth())
	}
	return wire.AppendFlag(dst, s.seen)
}

// Read reads the stored form.
func (s *Rises) Read(r *wire.Reader) {
	s.Sum = r.Word(s.Values.Width)
	s.first = stamped{r.Word(s.Values.Width), r.Word(s.timeWidth())}
	s.last = stamped{r.Word(s.Values.Width), r.Word(s.timeWidth())}
	s.seen = r.Flag()
}

// Ends is the points with the least and the greatest X. It is stored as whether there are none, and then their four numbers.
type Ends struct {
	left, right [2]float64
	seen        bool
}

// Bytes returns 0.
func (e *Ends) Bytes() int { return 0 }

func (e *Ends) add(point [2]float64) {
	if !e.seen || point[0] < e.left[0] {
		e.left = point
	}
	if !e.seen || point[0] > e.right[0] {
		e.right = point
	}
	e.seen = true
}

// Add takes in X and Y.
func (e *Ends) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		e.add([2]float64{rows.X[i], rows.Y[i]})
	}
}

// Merge takes in other ends.
func (e *Ends) Merge(other *Ends) {
	if other.seen {
		e.add(other.left)
		e.add(other.right)
	}
}

// AppendSlope appends the slope of the line through the ends.
func (e *Ends) AppendSlope(dst []float64) ([]float64, error) {
	if !e.seen {
		return append(dst, math.NaN()), nil
	}
	return append(dst, (e.right[1]-e.left[1])/(e.right[0]-e.left[0])), nil
}

// Append appends the stored form.
func (e *Ends) Append(dst []byte) []byte {
	if dst = wire.AppendFlag(dst, !e.seen); !e.seen {
		return dst
	}
	return wire.Append(dst, e.left[0], e.left[1], e.right[0], e.right[1])
}

// Read reads the stored form.
func (e *Ends) Read(r *wire.Reader) {
	if e.seen = !r.Flag(); e.seen {
		e.left = [2]float64{wire.Read[float64](r), wire.Read[float64](r)}
		e.right = [2]float64{wire.Read[float64](r), wire.Read[float64](r)}
	}
}
