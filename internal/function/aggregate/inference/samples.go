package inference

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Samples is two lists of numbers, without NaN. It is stored as their lengths and then their values.
type Samples struct {
	// Paired takes X and Y as a point. Otherwise X goes to the first list if Y is 0, and else to the second.
	Paired bool
	X, Y   []float64
}

// Bytes returns the memory that the lists take.
func (s *Samples) Bytes() int { return 8 * (cap(s.X) + cap(s.Y)) }

// Add takes in rows.
func (s *Samples) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		switch x, y := rows.X[i], rows.Y[i]; {
		case math.IsNaN(x) || math.IsNaN(y):
		case s.Paired:
			s.X, s.Y = append(s.X, x), append(s.Y, y)
		case y == 0:
			s.X = append(s.X, x)
		default:
			s.Y = append(s.Y, x)
		}
	}
}

// Merge takes in other samples.
func (s *Samples) Merge(other *Samples) { s.X, s.Y = append(s.X, other.X...), append(s.Y, other.Y...) }

// Append appends the stored form.
func (s *Samples) Append(dst []byte) []byte {
	return wire.Append(wire.Append(wire.AppendCount(wire.AppendCount(dst, len(s.X)), len(s.Y)), s.X...), s.Y...)
}

// Read reads the stored form.
func (s *Samples) Read(r *wire.Reader) {
	n, m := r.Count(8), r.Count(8)
	s.X, s.Y = wire.ReadAll[float64](r, n), wire.ReadAll[float64](r, m)
	r.Require(n == m || !s.Paired, "paired samples differ in length")
}

// ranks returns each value's rank from 1, with the mean for ties, and Σ(t³ − t) over runs of t ties.
func ranks(values []float64) (ranks []float64, ties float64) {
	order, ranks := make([]int, len(values)), make([]float64, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	for start, end := 0, 0; start < len(order); start = end {
		for end = start + 1; end < len(order) && values[order[end]] == values[order[start]]; {
			end++
		}
		for _, i := range order[start:end] {
			ranks[i] = float64(start+end+1) / 2
		}
		t := float64(end - start)
		ties += t*t*t - t
	}
	return ranks, ties
}

// Spearman returns 1 − 6Σd²/(n³ − n) for the differences of the ranks of paired samples. As in ClickHouse, it has no correction for ties.
func (s *Samples) Spearman() float64 {
	xs, _ := ranks(s.X)
	ys, _ := ranks(s.Y)
	n, squares := float64(len(xs)), 0.0
	for i, x := range xs {
		squares += float64((x - ys[i]) * (x - ys[i]))
	}
	return 1 - 6*squares/(n*(n*n-1))
}

// An Alternative is what a test supposes if its hypothesis is false.
type Alternative string

// The alternatives, as parameters spell them.
const (
	TwoSided Alternative = "two-sided"
	Less     Alternative = "less"
	Greater  Alternative = "greater"
)

var errEmptySample = errors.New("a test of two samples needs rows in both")

// MannWhitney returns the U statistic and its p-value by the normal approximation.
func (s *Samples) MannWhitney(alternative Alternative, continuity bool) (u, p float64, err error) {
	n, m := float64(len(s.X)), float64(len(s.Y))
	if n == 0 || m == 0 {
		return 0, 0, errEmptySample
	}
	all, ties := ranks(slices.Concat(s.X, s.Y))
	for _, rank := range all[:len(s.X)] {
		u += rank
	}
	u -= n * (n + 1) / 2
	excess := u - n*m/2
	switch alternative {
	case Less:
		excess = -excess
	case TwoSided:
		excess = math.Abs(excess)
	}
	if continuity {
		excess -= 0.5
	}
	z := excess / math.Sqrt((1-ties/((n+m)*(n+m)*(n+m)-(n+m)))*n*m*(n+m+1)/12)
	switch {
	case math.IsNaN(z - z): // all values are equal
		return u, 1, nil
	case alternative == TwoSided:
		return u, 2 * normalTail(math.Abs(z)), nil
	}
	return u, normalTail(z), nil
}

// mostExact is the sample size up to which a Kolmogorov-Smirnov test is exact unless a method is named.
const mostExact = 10000

// KolmogorovSmirnov returns the greatest distance between the samples' distributions, and its p-value.
// The method is "exact", "auto", or else the limit for large samples.
func (s *Samples) KolmogorovSmirnov(alternative Alternative, method string) (distance, p float64, err error) {
	n, m := len(s.X), len(s.Y)
	if n == 0 || m == 0 {
		return 0, 0, errEmptySample
	}
	slices.Sort(s.X)
	slices.Sort(s.Y)
	var above, below int // in units of 1/nm
	for i, j := 0, 0; i < n && j < m; {
		next := min(s.X[i], s.Y[j])
		for i < n && !(s.X[i] > next) {
			i++
		}
		for j < m && !(s.Y[j] > next) {
			j++
		}
		above, below = max(above, i*m-j*n), max(below, j*n-i*m)
	}
	steps := map[Alternative]int{TwoSided: max(above, below), Less: below, Greater: above}[alternative]
	distance = float64(steps) / float64(n) / float64(m)
	if method == "exact" && n*m < math.MaxInt32 || method == "auto" && max(n, m) <= mostExact {
		return distance, leavingChance(n, m, steps, alternative == TwoSided), nil
	}
	return distance, min(max(smirnovLimit(float64(min(n, m)), float64(max(n, m)), distance, alternative == TwoSided), 0), 1), nil
}

// leavingChance returns the share of the lattice paths from (0, 0) to (n, m) on which im − jn reaches a bound.
func leavingChance(n, m, bound int, eitherSide bool) float64 {
	chances := make([]float64, m+1)
	for i := range n + 1 {
		for j := range chances {
			switch gap := i*m - j*n; {
			case gap >= bound || eitherSide && -gap >= bound:
				chances[j] = 1
			case j > 0:
				chances[j] = (float64(i)*chances[j] + float64(j)*chances[j-1]) / float64(i+j)
			}
		}
	}
	return chances[m]
}

// smirnovLimit is Kolmogorov's distribution for two sides, and Hodges's approximation (1958) for one.
func smirnovLimit(smaller, larger, distance float64, twoSided bool) (p float64) {
	z := distance * math.Sqrt(smaller*larger/(smaller+larger))
	switch {
	case !twoSided:
		return math.Exp(-2*z*z - 2*z*(larger+2*smaller)/math.Sqrt(smaller*larger*(smaller+larger))/3)
	case z == 0:
		return 1
	case z < 1:
		return 1 - math.Sqrt(2*math.Pi)/z*(math.Exp(-math.Pi*math.Pi/(8*z*z))+math.Exp(-9*math.Pi*math.Pi/(8*z*z)))
	}
	for k := 5.0; k >= 1; k-- {
		p = 2*math.Exp(-2*k*k*z*z) - p
	}
	return p
}
