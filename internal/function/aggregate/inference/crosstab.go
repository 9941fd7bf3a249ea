package inference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A CrossTab counts the pairs of two hashes, Words and Extra.
//
// It is stored as a UInt64 of the rows, and three lists with UInt64 counts: of the first hashes, the second, and the pairs.
type CrossTab struct {
	pairs map[[2]uint64]uint64
}

// Bytes returns the memory that the counts take.
func (t *CrossTab) Bytes() int { return 48 * len(t.pairs) }

func (t *CrossTab) add(pair [2]uint64, count uint64) {
	if t.pairs == nil {
		t.pairs = map[[2]uint64]uint64{}
	}
	t.pairs[pair] += count
}

// Add takes in rows.
func (t *CrossTab) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		t.add([2]uint64{rows.Words[i], rows.Extra[i]}, 1)
	}
}

// Merge takes in another table.
func (t *CrossTab) Merge(other *CrossTab) {
	for pair, count := range other.pairs {
		t.add(pair, count)
	}
}

// sorted returns the pairs in an order, so that sums round alike each time.
func (t *CrossTab) sorted() [][2]uint64 {
	return slices.SortedFunc(maps.Keys(t.pairs), func(x, y [2]uint64) int { return cmp.Or(cmp.Compare(x[0], y[0]), cmp.Compare(x[1], y[1])) })
}

func (t *CrossTab) margins() (rows uint64, margins [2]map[uint64]uint64) {
	margins = [2]map[uint64]uint64{{}, {}}
	for pair, count := range t.pairs {
		rows += count
		margins[0][pair[0]] += count
		margins[1][pair[1]] += count
	}
	return rows, margins
}

// Append appends the stored form.
func (t *CrossTab) Append(dst []byte) []byte {
	rows, margins := t.margins()
	dst = wire.Append(dst, rows)
	for _, margin := range margins {
		dst = wire.AppendCount(dst, len(margin))
		for _, hash := range slices.Sorted(maps.Keys(margin)) {
			dst = wire.Append(dst, hash, margin[hash])
		}
	}
	dst = wire.AppendCount(dst, len(t.pairs))
	for _, pair := range t.sorted() {
		dst = wire.Append(dst, pair[0], pair[1], t.pairs[pair])
	}
	return dst
}

// Read reads the stored form.
func (t *CrossTab) Read(r *wire.Reader) {
	r.Word(8)
	r.Items(16)
	r.Items(16)
	for range r.Count(24) {
		t.add([2]uint64{r.Word(8), r.Word(8)}, r.Word(8))
	}
}

// phi returns the rows, the distinct values of each side, and χ² divided by the rows, which is NaN for fewer than two.
func (t *CrossTab) phi() (rows, firsts, seconds, phiSquared float64) {
	n, margins := t.margins()
	for _, pair := range t.sorted() {
		count := float64(t.pairs[pair])
		phiSquared += count * count / (float64(margins[0][pair[0]]) * float64(margins[1][pair[1]]))
	}
	if phiSquared = max(phiSquared-1, 0); n < 2 {
		phiSquared = math.NaN()
	}
	return float64(n), float64(len(margins[0])), float64(len(margins[1])), phiSquared
}

// CramersV returns Cramér's V.
func (t *CrossTab) CramersV() float64 {
	_, firsts, seconds, phi := t.phi()
	if min(firsts, seconds) == 1 {
		return math.NaN()
	}
	return math.Sqrt(phi / (min(firsts, seconds) - 1))
}

// CorrectedV returns Cramér's V with Bergsma's correction for bias.
func (t *CrossTab) CorrectedV() float64 {
	n, firsts, seconds, phi := t.phi()
	if min(firsts, seconds) == 1 {
		return math.NaN()
	}
	shrunk := func(k float64) float64 { return k - 1 - (k-1)*(k-1)/(n-1) }
	return math.Sqrt(max(phi-(firsts-1)*(seconds-1)/(n-1), 0) / min(shrunk(firsts), shrunk(seconds)))
}

// Contingency returns Pearson's contingency coefficient.
func (t *CrossTab) Contingency() float64 {
	_, _, _, phi := t.phi()
	return math.Sqrt(phi / (phi + 1))
}

// TheilsU returns the share of the first side's entropy that the second explains.
func (t *CrossTab) TheilsU() float64 {
	rows, margins := t.margins()
	if rows < 2 {
		return math.NaN()
	}
	var entropy, remaining float64
	for _, pair := range t.sorted() {
		count := float64(t.pairs[pair])
		entropy -= count * math.Log(float64(margins[0][pair[0]])/float64(rows))
		remaining -= count * math.Log(count/float64(margins[1][pair[1]]))
	}
	if entropy == 0 {
		return 0
	}
	return (remaining - entropy) / -entropy
}
