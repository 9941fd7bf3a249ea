package inference

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// TwoSamples is the model of each sample's n, Σx and, for 3 powers, Σx². Y is 0 for the first sample.
func TwoSamples(powers int) *Model {
	return &Model{Terms: 2 * powers, Add: func(sums []float64, rows *sketch.Rows, row int) {
		at, power := 0, 1.0
		if rows.Y[row] != 0 {
			at = 1
		}
		for ; at < len(sums); at += 2 {
			sums[at], power = sums[at]+power, float64(power*rows.X[row])
		}
	}}
}

// OneSample is the model of n, Σx, Σx² and the supposed mean, which is Y.
func OneSample() *Model {
	return &Model{Terms: 4, keepsLast: true, Add: func(sums []float64, rows *sketch.Rows, row int) {
		x := rows.X[row]
		sums[0], sums[1], sums[2], sums[3] = sums[0]+1, sums[1]+x, sums[2]+float64(x*x), rows.Y[row]
	}}
}

// A Difference is an estimate with its standard error, which follows Student's distribution, and the value that is supposed for it.
type Difference struct{ estimate, standardError, freedom, supposed float64 }

// squaredDeviations returns Σ(x − mean)².
func squaredDeviations(n, sum, squares float64) float64 {
	mean := sum / n
	return squares + float64(n*mean*mean) - float64(2*mean*sum)
}

// Student compares the means of TwoSamples of equal variance.
func Student(sums []float64) Difference {
	n, m := sums[0], sums[1]
	pooled := (squaredDeviations(n, sums[2], sums[4]) + squaredDeviations(m, sums[3], sums[5])) / (n + m - 2)
	return Difference{sums[2]/n - sums[3]/m, math.Sqrt(pooled * (1/n + 1/m)), n + m - 2, 0}
}

// Welch compares the means of TwoSamples of any variances.
func Welch(sums []float64) Difference {
	n, m := sums[0], sums[1]
	v, w := squaredDeviations(n, sums[2], sums[4])/(n-1)/n, squaredDeviations(m, sums[3], sums[5])/(m-1)/m
	return Difference{sums[2]/n - sums[3]/m, math.Sqrt(v + w), (v + w) * (v + w) / (v*v/(n-1) + w*w/(m-1)), 0}
}

// FromMean compares the mean of OneSample with the supposed one.
func FromMean(sums []float64) Difference {
	n := sums[0]
	return Difference{sums[1] / n, math.Sqrt(squaredDeviations(n, sums[1], sums[2]) / (n - 1) / n), n - 1, sums[3]}
}

// Test returns the t statistic, its two-sided p-value, and the ends of the interval of a confidence.
func (d Difference) Test(confidence float64) []float64 {
	t, nan := (d.estimate-d.supposed)/d.standardError, math.NaN()
	if !(d.standardError > 0) || math.IsNaN(t-t) {
		return []float64{nan, nan, nan, nan}
	}
	margin := 0.0
	if confidence > 0 {
		margin = d.standardError * studentCritical(1-confidence, d.freedom)
	}
	return []float64{t, studentTails(t, d.freedom), d.estimate - margin, d.estimate + margin}
}

// ZTest is Test for the means of TwoSamples of known variances.
func ZTest(sums []float64, firstVariance, secondVariance, confidence float64) []float64 {
	estimate, standardError := sums[2]/sums[0]-sums[3]/sums[1], math.Sqrt(firstVariance/sums[0]+secondVariance/sums[1])
	z, margin := estimate/standardError, standardError*math.Sqrt2*math.Erfinv(confidence)
	if math.IsNaN(z - z) {
		return []float64{math.NaN(), 0, math.NaN(), math.NaN()}
	}
	return []float64{z, 2 * normalTail(math.Abs(z)), estimate - margin, estimate + margin}
}

// Classes is Σx, Σx² and n for each class, which Words numbers from 0. It is stored as these three lists.
type Classes struct {
	sums, squares []float64
	counts        []uint64
}

// mostClasses bounds the number of a class.
const mostClasses = 1 << 20

// CheckClasses refuses numbers that Add cannot take.
func CheckClasses(numbers []uint64) error {
	for _, number := range numbers {
		if number >= mostClasses {
			return errs.Limit("an analysis of variance has more than %d groups", mostClasses)
		}
	}
	return nil
}

// Bytes returns the memory that the lists take.
func (c *Classes) Bytes() int { return 24 * cap(c.counts) }

func (c *Classes) add(class int, sum, squares float64, count uint64) {
	for len(c.counts) <= class {
		c.sums, c.squares, c.counts = append(c.sums, 0), append(c.squares, 0), append(c.counts, 0)
	}
	c.sums[class] += sum
	c.squares[class] += squares
	c.counts[class] += count
}

// Add takes in X.
func (c *Classes) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		c.add(int(rows.Words[i]), rows.X[i], rows.X[i]*rows.X[i], 1)
	}
}

// Merge takes in other classes.
func (c *Classes) Merge(other *Classes) {
	for class, count := range other.counts {
		c.add(class, other.sums[class], other.squares[class], count)
	}
}

// Append appends the stored form.
func (c *Classes) Append(dst []byte) []byte {
	n := len(c.counts)
	dst = wire.Append(wire.AppendCount(wire.Append(wire.AppendCount(dst, n), c.sums...), n), c.squares...)
	return wire.Append(wire.AppendCount(dst, n), c.counts...)
}

// Read reads the stored form.
func (c *Classes) Read(r *wire.Reader) {
	c.sums, c.squares, c.counts = wire.ReadAll[float64](r, r.Count(8)), wire.ReadAll[float64](r, r.Count(8)), wire.ReadAll[uint64](r, r.Count(8))
	r.Require(len(c.sums) == len(c.counts) && len(c.squares) == len(c.counts), "an analysis of variance has lists of different lengths")
}

// AppendTest appends the F statistic of a one-way analysis of variance, and its p-value.
func (c *Classes) AppendTest(dst []float64) ([]float64, error) {
	var n, sum, between, within float64
	for class, count := range c.counts {
		if count == 0 {
			return nil, errors.New("an analysis of variance needs rows in each group from 0 to the greatest")
		}
		n, sum = n+float64(count), sum+c.sums[class]
	}
	classes := float64(len(c.counts))
	if classes < 2 || n == classes {
		return nil, errors.New("an analysis of variance needs two groups, and more rows than groups")
	}
	for class, count := range c.counts {
		distance := c.sums[class]/float64(count) - sum/n
		between += float64(count) * distance * distance
		within += squaredDeviations(float64(count), c.sums[class], c.squares[class])
	}
	f := between / (classes - 1) / (within / (n - classes))
	if math.IsNaN(f-f) || f < 0 {
		return append(dst, f, math.NaN()), nil
	}
	return append(dst, f, incompleteBeta((n-classes)/2, (classes-1)/2, (n-classes)/(n-classes+(classes-1)*f))), nil
}
