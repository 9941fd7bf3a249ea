// Package inference holds the aggregate functions of statistics: moments, tests, regressions and measures of association.
package inference

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A Model says which terms of each row are added up.
type Model struct {
	Terms int
	Add   func(sums []float64, rows *sketch.Rows, row int)
	// countsFirst stores the first sum as a UInt64. keepsLast has the last be a constant, and no sum.
	countsFirst, keepsLast bool
}

// Sums is the sums of a model, and is stored as these.
type Sums struct {
	*Model
	sums []float64
}

// Values returns the sums, which the caller may change.
func (s *Sums) Values() []float64 {
	if s.sums == nil {
		return make([]float64, s.Terms)
	}
	return slices.Clone(s.sums)
}

// Bytes returns the memory that the sums take.
func (s *Sums) Bytes() int { return 8 * len(s.sums) }

// Add takes in rows.
func (s *Sums) Add(rows *sketch.Rows, from, to int) {
	if s.sums == nil {
		s.sums = s.Values()
	}
	for row := from; row < to; row++ {
		s.Model.Add(s.sums, rows, row)
	}
}

// Merge takes in other sums.
func (s *Sums) Merge(other *Sums) {
	if s.sums == nil {
		s.sums = s.Values()
	}
	for i, sum := range other.sums {
		if !s.keepsLast || i < s.Terms-1 {
			s.sums[i] += sum
		} else if other.sums[0] > 0 {
			s.sums[i] = sum
		}
	}
}

// Append appends the stored form.
func (s *Sums) Append(dst []byte) []byte {
	sums := s.Values()
	if s.countsFirst {
		return wire.Append(wire.Append(dst, uint64(sums[0])), sums[1:]...)
	}
	return wire.Append(dst, sums...)
}

// Read reads the stored form.
func (s *Sums) Read(r *wire.Reader) {
	if s.sums = wire.ReadAll[float64](r, s.Terms); s.countsFirst && r.Err() == nil {
		s.sums[0] = float64(math.Float64bits(s.sums[0]))
	}
}

// Regression is the model of n, Σx, Σy, Σx² and Σxy.
func Regression() *Model {
	return &Model{Terms: 5, countsFirst: true, Add: func(sums []float64, rows *sketch.Rows, row int) {
		x, y := rows.X[row], rows.Y[row]
		sums[0], sums[1], sums[2], sums[3], sums[4] = sums[0]+1, sums[1]+x, sums[2]+y, sums[3]+float64(x*x), sums[4]+float64(x*y)
	}}
}

// Line returns the slope and intercept of least squares from a Regression's sums.
func Line(sums []float64) []float64 {
	n, x, y, xx, xy := sums[0], sums[1], sums[2], sums[3], sums[4]
	spread := float64(xx*n) - float64(x*x)
	if spread == 0 {
		return []float64{math.NaN(), math.NaN()}
	}
	slope := (float64(xy*n) - float64(x*y)) / spread
	return []float64{slope, (y - float64(slope*x)) / n}
}

// Pairs is the model of n, Σx, Σy, Σxy and, if there are six terms, Σx² and Σy², for each
// pair of Columns in the lower triangle.
func Pairs(columns, terms int) *Model {
	return &Model{Terms: terms * columns * (columns + 1) / 2, Add: func(sums []float64, rows *sketch.Rows, row int) {
		for i, xs := range rows.Columns {
			for _, ys := range rows.Columns[:i+1] {
				x, y := xs[row], ys[row]
				all := [...]float64{1, x, y, x * y, x * x, y * y}
				for k, term := range all[:terms] {
					sums[k] += term
				}
				sums = sums[terms:]
			}
		}
	}}
}
