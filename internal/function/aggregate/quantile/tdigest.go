package quantile

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A TDigest sums up values as centroids, which are the smaller the nearer they lie to
// either end (Dunning and Ertl, "Computing extremely accurate quantiles using t-digests").
//
// It is stored, compressed, as a count and two Float32 for each centroid. Its results depend on where it
// rounds to Float32, and on products not being fused with sums.
type TDigest struct {
	centroids []centroid
	weight    float64
	unsorted  int // the centroids added since the last compression
}

type centroid struct{ mean, weight float32 }

const (
	digestError   = float64(float32(0.01))
	mostUnsorted  = 2048
	mostCentroids = 2048
)

// Bytes returns the memory that the centroids take.
func (d *TDigest) Bytes() int { return 8 * cap(d.centroids) }

// Add takes in X, with Words for its weights.
func (d *TDigest) Add(rows *sketch.Rows, from, to int) {
	if rows.Words != nil {
		for i := from; i < to; i++ {
			if weight := rows.Words[i]; weight > 0 {
				d.add(centroid{float32(rows.X[i]), float32(weight)})
			}
		}
		return
	}
	for values := rows.X[from:to]; len(values) > 0; {
		n, centroids := min(len(values), mostUnsorted+1-d.unsorted), d.centroids
		for _, x := range values[:n] {
			centroids = append(centroids, centroid{float32(x), 1})
		}
		d.centroids, d.weight, values = centroids, d.weight+float64(n), values[n:]
		if d.unsorted += n; d.unsorted > mostUnsorted {
			d.compress()
		}
	}
}

func (d *TDigest) add(c centroid) {
	d.centroids, d.weight = append(d.centroids, c), d.weight+float64(c.weight)
	if d.unsorted++; d.unsorted > mostUnsorted {
		d.compress()
	}
}

// Merge takes in another digest.
func (d *TDigest) Merge(other *TDigest) {
	for _, c := range other.centroids {
		d.add(c)
	}
}

func (d *TDigest) compress() {
	if d.unsorted > 0 || len(d.centroids) > mostCentroids {
		sortByMean(d.centroids)
		d.join(0)
	}
	if len(d.centroids) > mostCentroids {
		d.join((len(d.centroids) + mostCentroids - 1) / mostCentroids)
	}
	d.unsorted = 0
}

// join replaces runs of neighbours with their means. Runs have the given length or, if that is 0,
// as much weight as their rank allows. An infinity joins only its like.
func (d *TDigest) join(length int) {
	total := d.weight
	scale := total * digestError * 4
	limit := func(level float64) float64 { return scale * (level * (1 - level)) }
	perWeight, margin := 1/total, total*1e-12
	fits := func(weight, left, right float64) bool {
		// The rank further from the middle has the lower limit. An estimate of that settles all but the closest calls.
		outer := left
		if left+right > total {
			outer = right
		}
		if excess := weight - limit(outer*perWeight); math.Abs(excess) > margin {
			return excess < 0
		}
		return weight <= limit(left/total) && weight <= limit(right/total)
	}
	kept, before := d.centroids[:0], 0.0
	for rest := d.centroids; len(rest) > 0; {
		mean, weight, n := float64(rest[0].mean), float64(rest[0].weight), 1
		for ; n < len(rest) && n != length; n++ {
			gap, more := float64(rest[n].mean)-mean, float64(rest[n].weight)
			joined := weight + more
			if length == 0 && !fits(joined, before+weight/2, before+weight+more/2) || gap > math.MaxFloat64 {
				break
			}
			if weight = joined; math.Abs(gap) > 0 { // not NaN either
				mean += more * gap / weight
			}
		}
		kept, rest, d.weight = append(kept, centroid{float32(mean), float32(weight)}), rest[n:], before+weight
		before += float64(float32(weight))
	}
	d.centroids = kept
}

// orderOf returns bits that sort as the mean does.
func orderOf(c centroid) uint32 {
	word := math.Float32bits(c.mean)
	return word ^ (uint32(int32(word)>>31) | 1<<31)
}

const usualCentroids = mostUnsorted + mostCentroids

var sortScratch = sync.Pool{New: func() any { return new([2 * usualCentroids]uint64) }}

// sortByMean is stable. It orders the usual number of centroids by radix.
func sortByMean(centroids []centroid) {
	const few = 64
	switch n := len(centroids); {
	case n <= few:
		slices.SortStableFunc(centroids, func(x, y centroid) int { return cmp.Compare(orderOf(x), orderOf(y)) })
	case n <= usualCentroids:
		scratch := sortScratch.Get().(*[2 * usualCentroids]uint64)
		defer sortScratch.Put(scratch)
		sortByRadix(centroids, scratch[:n], scratch[n:2*n])
	default:
		sortByRadix(centroids, make([]uint64, n), make([]uint64, n))
	}
}

// sortByRadix makes a word of each centroid, with the order of its mean in the lower half.
func sortByRadix(centroids []centroid, from, to []uint64) {
	var counts [4][256]uint32
	for i, c := range centroids {
		order := orderOf(c)
		from[i] = uint64(math.Float32bits(c.weight))<<32 | uint64(order)
		counts[0][uint8(order)]++
		counts[1][uint8(order>>8)]++
		counts[2][uint8(order>>16)]++
		counts[3][order>>24]++
	}
	// If few means share their higher bits, an insertion sort is quicker than a pass for the lowest byte.
	const fewTies = 32
	spread := slices.Max(counts[1][:]) <= fewTies
	for digit := range counts {
		if digit == 0 && spread {
			continue
		}
		next, total := &counts[digit], uint32(0)
		for i, count := range next {
			next[i], total = total, total+count
		}
		distribute(to, from, next, uint(8*digit))
		from, to = to, from
	}
	for i := 1; i < len(from) && spread; i++ {
		for j := i; j > 0 && uint32(from[j]) < uint32(from[j-1]); j-- {
			from[j], from[j-1] = from[j-1], from[j]
		}
	}
	for i, word := range from {
		order := uint32(word)
		centroids[i] = centroid{math.Float32frombits(order ^ (uint32(int32(^order)>>31) | 1<<31)), math.Float32frombits(uint32(word >> 32))}
	}
}

// distribute moves each word to the next place for one of its bytes. Finding four places first lets their loads overlap.
func distribute(to, from []uint64, next *[256]uint32, shift uint) {
	place := func(word uint64) uint32 {
		at := &next[uint8(word>>(shift&63))]
		*at++
		return *at - 1
	}
	for ; len(from) >= 4; from = from[4:] {
		w0, w1, w2, w3 := from[0], from[1], from[2], from[3]
		p0, p1, p2, p3 := place(w0), place(w1), place(w2), place(w3)
		to[p0], to[p1], to[p2], to[p3] = w0, w1, w2, w3
	}
	for _, word := range from {
		to[place(word)] = word
	}
}

// Quantiles sets a result for each level.
func (d *TDigest) Quantiles(results, levels []float64) {
	d.compress()
	for i, level := range levels {
		results[i] = float64(d.at(level * d.weight))
	}
}

// at returns the value that has the given weight before it. A centroid of one value
// fills its whole width; between the middles of others the value rises evenly.
func (d *TDigest) at(rank float64) float32 {
	value, end, before := float32(math.NaN()), 0.0, float32(0)
	for i, c := range d.centroids {
		middle, reach := float64(before)+float64(c.weight)/2, 0.0
		if c.weight == 1 {
			reach = 0.5
		}
		switch start := middle - reach; {
		case rank > middle:
		case i > 0 && rank <= end:
			return value
		case i == 0 || rank >= start:
			return c.mean
		default:
			share := float64((float32(rank) - float32(end)) / (float32(start) - float32(end)))
			return float32(float64((1-share)*float64(value)) + float64(share*float64(c.mean)))
		}
		value, end, before = c.mean, middle+reach, before+c.weight
	}
	return value
}

// Append appends the stored form.
func (d *TDigest) Append(dst []byte) []byte {
	d.compress()
	dst = wire.AppendCount(dst, len(d.centroids))
	for _, c := range d.centroids {
		dst = wire.Append(dst, c.mean, c.weight)
	}
	return dst
}

// Read reads the stored form.
func (d *TDigest) Read(r *wire.Reader) {
	n := r.Count(8)
	d.centroids = make([]centroid, 0, n)
	for range n {
		c := centroid{wire.Read[float32](r), wire.Read[float32](r)}
		if r.Require(c.weight > 0, "a centroid has no weight") && !math.IsNaN(float64(c.mean)) {
			d.centroids, d.weight = append(d.centroids, c), d.weight+float64(c.weight)
		}
	}
	d.compress()
}
