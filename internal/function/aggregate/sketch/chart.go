package sketch

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

// A Chart draws points as a row of block characters.
type Chart struct {
	Bars     int
	From, To uint64  // the range of x; both 0 for that of the points
	MostX    uint64  // the greatest value of x's type
	MostY    float64 // the greatest value of y's type if that is an integer, and else 0
}

const (
	lowestBar = '▁'
	barSteps  = 7
)

// Append draws points, given in the order of x. Each bar is the mean of its positive points.
func (c Chart) Append(dst []byte, xs []uint64, ys []float64) []byte {
	if c.To == 0 && len(xs) > 0 {
		c.From, c.To = xs[0], xs[len(xs)-1]
	}
	heights := c.heights(xs, ys)
	tallest := slices.Max(heights)
	switch {
	case tallest == 0:
		return dst
	case c.From == c.To:
		return utf8.AppendRune(dst, lowestBar+barSteps)
	}
	for _, height := range heights {
		steps := height / c.cut(tallest/barSteps)
		if height*barSteps <= c.MostY {
			steps = height * barSteps / tallest
		}
		if height > 0 && c.cut(steps+1) <= barSteps+1 {
			dst = utf8.AppendRune(dst, lowestBar+rune(steps+1)-1)
		} else {
			dst = append(dst, ' ')
		}
	}
	return dst
}

// cut drops the fraction if y's type has none.
func (c Chart) cut(y float64) float64 {
	if c.MostY > 0 {
		return math.Trunc(y)
	}
	return y
}

func (c Chart) heights(xs []uint64, ys []float64) []float64 {
	sums, points := make([]float64, c.Bars), make([]float64, c.Bars)
	barsPerX := float64(c.Bars) / float64(min(c.To-c.From, c.MostX-1)+1)
	ceiling := cmp.Or(c.MostY, math.Inf(1))
	for i, x := range xs {
		if x < c.From || x > c.To || ys[i] == 0 {
			continue
		}
		bar := min(int(barsPerX*float64(x-c.From)), c.Bars-1)
		sum := sums[bar] + min(ys[i], ceiling)
		if sums[bar] = min(sum, ceiling); sum <= ceiling {
			points[bar]++
		}
	}
	for bar, sum := range sums {
		sums[bar] = c.cut(sum / max(points[bar], 1))
	}
	return sums
}
