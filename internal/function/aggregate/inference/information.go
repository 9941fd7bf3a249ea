package inference

import (
	"math"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Categories counts, for each of Columns but the last and then for all rows, those where the last is false and true.
// It is stored as these pairs of UInt64.
type Categories struct {
	Columns int
	counts  []uint64
}

func (c *Categories) all() []uint64 {
	if c.counts == nil {
		c.counts = make([]uint64, 2*c.Columns)
	}
	return c.counts
}

// Bytes returns the memory that the counts take.
func (c *Categories) Bytes() int { return 16 * c.Columns }

// Add takes in rows.
func (c *Categories) Add(rows *sketch.Rows, from, to int) {
	counts, last := c.all(), c.Columns-1
	for row := from; row < to; row++ {
		tag := int(min(rows.Columns[last][row], 1))
		for i, column := range rows.Columns {
			if i == last || column[row] != 0 {
				counts[2*i+tag]++
			}
		}
	}
}

// Merge takes in other counts.
func (c *Categories) Merge(other *Categories) {
	for i, count := range other.counts {
		c.all()[i] += count
	}
}

// Append appends the stored form.
func (c *Categories) Append(dst []byte) []byte { return wire.Append(dst, c.all()...) }

// Read reads the stored form.
func (c *Categories) Read(r *wire.Reader) { c.counts = wire.ReadAll[uint64](r, 2*c.Columns) }

// AppendValues appends each category's information value.
func (c *Categories) AppendValues(dst []float64) ([]float64, error) {
	counts, last := c.all(), 2*(c.Columns-1)
	for i := 0; i < last; i += 2 {
		no, yes := float64(counts[i])/float64(counts[last]), float64(counts[i+1])/float64(counts[last+1])
		dst = append(dst, (no-yes)*math.Log(no/yes))
	}
	return dst, nil
}
