package quantile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A DDSketch counts values in bins whose bounds are the powers of gamma (Masson, Rim and Lee,
// "DDSketch: a fast and fully-mergeable quantile sketch with relative-error guarantees").
//
// It is stored as four parts, each after its tag: gamma and an offset, the bins of the positive
// and of the negative values, and the number of zeros. Counts are Float64.
type DDSketch struct {
	gamma, perLog      float64
	positive, negative bins
	zeros              float64
}

const (
	positiveTag = 1
	mappingTag  = 2
	negativeTag = 3
	zerosTag    = 4

	sparseBins = 4  // a count, then for each the distance from the one before and its count
	denseBins  = 12 // a count, the first bin, the distance between bins, then their counts

	leastNormal = 0x1p-1022
)

// NewDDSketch returns an empty sketch of a relative accuracy.
func NewDDSketch(accuracy float64) DDSketch {
	gamma := (1 + accuracy) / (1 - accuracy)
	return DDSketch{gamma: gamma, perLog: 1 / math.Log(gamma)}
}

// Bytes returns the memory that the bins take.
func (d *DDSketch) Bytes() int { return 40 * (len(d.positive) + len(d.negative)) }

// Add takes in X, which is finite.
func (d *DDSketch) Add(rows *sketch.Rows, from, to int) {
	for _, x := range rows.X[from:to] {
		switch {
		case x > leastNormal*d.gamma:
			d.positive.add(int32(math.Log(x)*d.perLog), 1)
		case x < -leastNormal*d.gamma:
			d.negative.add(int32(math.Log(-x)*d.perLog), 1)
		default:
			d.zeros++
		}
	}
}

// Merge takes in another sketch.
func (d *DDSketch) Merge(other *DDSketch) {
	for bin, count := range other.positive {
		d.positive.add(bin, count)
	}
	for bin, count := range other.negative {
		d.negative.add(bin, count)
	}
	d.zeros += other.zeros
}

// Quantiles sets a result for each level.
func (d *DDSketch) Quantiles(results, levels []float64) {
	negatives, positives := d.negative.sorted(), d.positive.sorted()
	values, ends, total := make([]float64, 0, len(negatives)+1+len(positives)), []float64(nil), 0.0
	add := func(value, count float64) {
		total += count
		values, ends = append(values, value), append(ends, total)
	}
	middle := 1 + (d.gamma-1)/(d.gamma+1)
	for _, bin := range slices.Backward(negatives) {
		add(-math.Exp(float64(bin)/d.perLog)*middle, d.negative[bin])
	}
	add(0, d.zeros)
	for _, bin := range positives {
		add(math.Exp(float64(bin)/d.perLog)*middle, d.positive[bin])
	}
	for i, level := range levels {
		results[i] = math.NaN()
		if at := slices.IndexFunc(ends, func(end float64) bool { return end > level*(total-1) }); at >= 0 && total > 0 {
			results[i] = values[at]
		}
	}
}

// Append appends the stored form.
func (d *DDSketch) Append(dst []byte) []byte {
	dst = wire.Append(append(dst, mappingTag), d.gamma, 0)
	dst = d.negative.append(append(d.positive.append(append(dst, positiveTag)), negativeTag))
	return wire.Append(append(dst, zerosTag), d.zeros)
}

// Read reads the stored form.
func (d *DDSketch) Read(r *wire.Reader) {
	expect := func(tag uint8) { r.Require(wire.Read[uint8](r) == tag, "a DDSketch has an unknown part") }
	expect(mappingTag)
	// ClickHouse recomputes gamma when it merges, which moves its last digits.
	if gamma, offset := wire.Read[float64](r), wire.Read[float64](r); !(math.Abs(gamma/d.gamma-1) < 1e-12) || offset != 0 {
		r.Fail(errs.Unsupported("a DDSketch of another accuracy than the function's"))
	}
	expect(positiveTag)
	d.positive.read(r)
	expect(negativeTag)
	d.negative.read(r)
	expect(zerosTag)
	d.zeros = wire.Read[float64](r)
}

// bins holds the counts that are not zero.
type bins map[int32]float64

func (b *bins) add(bin int32, count float64) {
	if *b == nil {
		*b = bins{}
	}
	(*b)[bin] += count
}

func (b *bins) sorted() []int32 { return slices.Sorted(maps.Keys(*b)) }

// append is dense unless the gaps would take over two bytes for each bin in use.
func (b *bins) append(dst []byte) []byte {
	used, first, span := b.sorted(), int64(math.MaxInt32), 0
	if len(used) > 0 {
		first, span = int64(used[0]), int(used[len(used)-1])-int(used[0])+1
	}
	if 8*(span-len(used)) <= 2*len(used) {
		dst = binary.AppendVarint(binary.AppendVarint(wire.AppendCount(append(dst, denseBins), span), first), 1)
		for i := range int32(span) {
			dst = wire.Append(dst, (*b)[used[0]+i])
		}
		return dst
	}
	dst = wire.AppendCount(append(dst, sparseBins), len(used))
	var previous int64
	for _, bin := range used {
		dst, previous = wire.Append(binary.AppendVarint(dst, int64(bin)-previous), (*b)[bin]), int64(bin)
	}
	return dst
}

func (b *bins) read(r *wire.Reader) {
	dense, n := wire.Read[uint8](r) == denseBins, r.Count(8)
	var bin, step int64
	if dense {
		bin, step = r.Signed(), r.Signed()
	}
	for range n {
		if !dense {
			bin += r.Signed()
		}
		if count := wire.Read[float64](r); r.Require(count >= 0, "a DDSketch has a negative count") && count > 0 {
			b.add(int32(bin), count)
		}
		bin += step
	}
}
