package quantile

import (
	"cmp"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A Histogram keeps weighted points, and joins the nearest two while there are too many
// (Ben-Haim and Tom-Tov, "A streaming parallel decision tree algorithm").
//
// It is stored as the least and greatest value, a count, and each point's mean and weight, all Float64 but the count.
type Histogram struct {
	bins            int
	least, greatest float64
	points          []point
}

type point struct{ mean, weight float64 }

func (p *point) join(other point) {
	p.weight += other.weight
	p.mean += other.weight * (other.mean - p.mean) / p.weight
}

// NewHistogram returns an empty histogram of at most so many bins.
func NewHistogram(bins int) Histogram {
	return Histogram{bins: bins, least: math.MaxFloat64, greatest: -math.MaxFloat64}
}

// Bytes returns the memory that the points take.
func (h *Histogram) Bytes() int { return 16 * cap(h.points) }

// Add takes in X, which is finite.
func (h *Histogram) Add(rows *sketch.Rows, from, to int) {
	for _, x := range rows.X[from:to] {
		h.least, h.greatest = min(h.least, x), max(h.greatest, x)
		h.add(point{x, 1})
	}
}

func (h *Histogram) add(p point) {
	if h.points = append(h.points, p); len(h.points) >= 2*h.bins {
		h.compress()
	}
}

// Merge takes in another histogram.
func (h *Histogram) Merge(other *Histogram) {
	h.least, h.greatest = min(h.least, other.least), max(h.greatest, other.greatest)
	for _, p := range other.points {
		h.add(p)
	}
}

// compress joins the leftmost of the nearest pairs until the points fit the bins.
func (h *Histogram) compress() {
	points := h.points
	slices.SortStableFunc(points, func(x, y point) int { return cmp.Compare(x.mean, y.mean) })
	for len(points) > h.bins {
		nearest, least := 1, math.Inf(1)
		for i := 1; i < len(points); i++ {
			if gap := points[i].mean - points[i-1].mean; gap < least {
				nearest, least = i, gap
			}
		}
		points[nearest-1].join(points[nearest])
		points = slices.Delete(points, nearest, nearest+1)
	}
	h.points = points
}

// AppendBins appends the lower bound, upper bound and height of each bin. Heights are smoothed with their neighbours.
func (h *Histogram) AppendBins(dst []float64) []float64 {
	const indistinct = 10 * 0x1p-52
	h.compress()
	var points []point
	for _, p := range h.points {
		if last := len(points) - 1; last >= 0 && points[last].mean+math.Abs(indistinct*(points[last].mean+p.mean)) >= p.mean {
			points[last].join(p)
		} else {
			points = append(points, p)
		}
	}
	for i, p := range points {
		before, after := points[max(i-1, 0)], points[min(i+1, len(points)-1)]
		lower, upper := (before.mean+p.mean)/2, (p.mean+after.mean)/2
		if i == 0 {
			lower = h.least
		}
		if i == len(points)-1 {
			upper = h.greatest
		}
		dst = append(dst, lower, upper, (before.weight+6*p.weight+after.weight)/8)
	}
	return dst
}

// Append appends the stored form.
func (h *Histogram) Append(dst []byte) []byte {
	dst = wire.AppendCount(wire.Append(dst, h.least, h.greatest), len(h.points))
	for _, p := range h.points {
		dst = wire.Append(dst, p.mean, p.weight)
	}
	return dst
}

// Read reads the stored form.
func (h *Histogram) Read(r *wire.Reader) {
	h.least, h.greatest = wire.Read[float64](r), wire.Read[float64](r)
	if n := r.Count(16); r.Require(n <= 2*h.bins, "a histogram has too many bins") {
		h.points = make([]point, n)
	}
	for i := range h.points {
		h.points[i] = point{wire.Read[float64](r), wire.Read[float64](r)}
	}
}
