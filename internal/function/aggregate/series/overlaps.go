package series

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Overlaps holds the intervals from Words to Extra. It is stored as a count and, for each start and
// end, its bits and an Int64 of 1 or −1, in 8 bytes each.
type Overlaps struct {
	Points *Arithmetic
	edges  []edge
}

type edge struct {
	at   uint64
	step int64
}

// Bytes returns the memory that the intervals take.
func (o *Overlaps) Bytes() int { return 16 * cap(o.edges) }

// Add takes in rows.
func (o *Overlaps) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		if !math.IsNaN(rows.X[i]) {
			o.edges = append(o.edges, edge{rows.Words[i], 1})
		}
		if !math.IsNaN(rows.Y[i]) {
			o.edges = append(o.edges, edge{rows.Extra[i], -1})
		}
	}
}

// Merge takes in other intervals.
func (o *Overlaps) Merge(other *Overlaps) { o.edges = append(o.edges, other.edges...) }

// Deepest returns the most intervals that share a point, and the first such point. An end is not part of its interval.
func (o *Overlaps) Deepest() (most, at uint64) {
	slices.SortFunc(o.edges, func(x, y edge) int {
		switch {
		case o.Points.Less(x.at, y.at):
			return -1
		case o.Points.Less(y.at, x.at):
			return 1
		}
		return int(x.step - y.step)
	})
	var depth int64
	for _, e := range o.edges {
		if depth += e.step; depth > int64(most) {
			most, at = uint64(depth), e.at
		}
	}
	return most, at
}

// Append appends the stored form.
func (o *Overlaps) Append(dst []byte) []byte {
	dst = wire.AppendCount(dst, len(o.edges))
	for _, e := range o.edges {
		dst = wire.Append(dst, e.at, uint64(e.step))
	}
	return dst
}

// Read reads the stored form. Old versions left the padding of a point undefined.
func (o *Overlaps) Read(r *wire.Reader) {
	o.edges = make([]edge, r.Count(16))
	for i := range o.edges {
		o.edges[i] = edge{r.Word(8) & (math.MaxUint64 >> (64 - 8*o.Points.Width)), wire.Read[int64](r)}
	}
}
