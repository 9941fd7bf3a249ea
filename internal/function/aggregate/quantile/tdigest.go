package quantile

import (
	"cmp"
	"math"
	"slices"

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
	for i := from; i < to; i++ {
		if weight := rows.Weight(i); weight > 0 {
			d.add(centroid{float32(rows.X[i]), float32(weight)})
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
		total, scale := d.weight, d.weight*digestError*4
		spread := func(before float64) float64 {
			level := before / total
			return level * (1 - level)
		}
		d.join(func(before, left, right float64, _ int) bool {
			return left+right <= scale*min(spread(before+left/2), spread(before+left+right/2))
		})
	}
	if len(d.centroids) > mostCentroids {
		each := (len(d.centroids) + mostCentroids - 1) / mostCentroids
		d.join(func(_, _, _ float64, members int) bool { return members < each })
	}
	d.unsorted = 0
}

// join replaces runs of neighbours with their means. A run of some members and the weight left, with
// the given weight before it, takes in the next centroid if fits says so. An infinity joins only its like.
func (d *TDigest) join(fits func(before, left, right float64, members int) bool) {
	all, kept, before := d.centroids, d.centroids[:0], 0.0
	for start, end := 0, 0; start < len(all); start = end {
		mean, weight := float64(all[start].mean), float64(all[start].weight)
		for end = start + 1; end < len(all); end++ {
			gap, more := float64(all[end].mean)-mean, float64(all[end].weight)
			if math.IsInf(gap, 0) || !fits(before, weight, more, end-start) {
				break
			}
			if weight += more; gap > 0 || gap < 0 {
				mean += more * gap / weight
			}
		}
		kept, d.weight = append(kept, centroid{float32(mean), float32(weight)}), before+weight
		before += float64(float32(weight))
	}
	d.centroids = kept
}

// sortByMean is stable. It orders many centroids by radix.
func sortByMean(centroids []centroid) {
	key := func(c centroid) uint32 {
		word := math.Float32bits(c.mean)
		return word ^ (uint32(int32(word)>>31) | 1<<31)
	}
	const few = 64
	if len(centroids) <= few {
		slices.SortStableFunc(centroids, func(x, y centroid) int { return cmp.Compare(key(x), key(y)) })
		return
	}
	var counts [4][256]uint32
	for _, c := range centroids {
		for digit, k := 0, key(c); digit < len(counts); digit, k = digit+1, k>>8 {
			counts[digit][uint8(k)]++
		}
	}
	from, to := centroids, make([]centroid, len(centroids))
	for digit := range counts { // an even number of passes ends where it began
		next, total := &counts[digit], uint32(0)
		for i, count := range next {
			next[i], total = total, total+count
		}
		for _, c := range from {
			at := &next[uint8(key(c)>>(8*digit))]
			to[*at] = c
			*at++
		}
		from, to = to, from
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
