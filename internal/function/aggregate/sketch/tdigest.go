package sketch

import (
	"cmp"
	"math"
	"slices"
)

// A TDigest sums up values as centroids, which are the smaller the nearer they lie to
// either end (Dunning and Ertl, "Computing extremely accurate quantiles using t-digests").
type TDigest struct {
	centroids []centroid
	weight    float64
	settled   int // the centroids that the last compression left
}

type centroid struct{ mean, weight float64 }

const (
	digestError  = 0.01
	mostUnsorted = 2048
)

// Bytes returns the memory that the centroids take.
func (d *TDigest) Bytes() int { return 16 * cap(d.centroids) }

// Add takes in values, with a weight for each or nil.
func (d *TDigest) Add(values []float64, weights []uint64) {
	for i, value := range values {
		c := centroid{float64(float32(value)), 1}
		if weights != nil {
			c.weight = float64(weights[i])
		}
		d.add(c)
	}
}

func (d *TDigest) add(c centroid) {
	if c.weight > 0 {
		d.centroids, d.weight = append(d.centroids, c), d.weight+c.weight
	}
	if len(d.centroids) > d.settled+mostUnsorted {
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
	if len(d.centroids) == d.settled {
		return
	}
	sortByMean(d.centroids)
	// allowed is the most weight for a centroid whose middle has the given weight before it.
	allowed := func(before float64) float64 { return 4 * digestError * before * (1 - before/d.weight) }
	kept, before := d.centroids[:1], 0.0
	for _, next := range d.centroids[1:] {
		last := &kept[len(kept)-1]
		joint, gap := last.weight+next.weight, next.mean-last.mean
		if math.IsInf(gap, 0) || joint > min(allowed(before+last.weight/2), allowed(before+joint-next.weight/2)) {
			before, kept = before+last.weight, append(kept, next)
		} else if last.weight = joint; gap > 0 {
			last.mean += gap * next.weight / joint
		}
	}
	d.centroids, d.settled = kept, len(kept)
}

// sortByMean orders many centroids by radix, as finely as a Float32 tells them apart.
func sortByMean(centroids []centroid) {
	const few = 128
	if len(centroids) <= few {
		slices.SortFunc(centroids, func(x, y centroid) int { return cmp.Compare(x.mean, y.mean) })
		return
	}
	key := func(c centroid) uint32 {
		word := math.Float32bits(float32(c.mean))
		return word ^ (uint32(int32(word)>>31) | 1<<31)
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
		results[i] = d.at(level * d.weight)
	}
}

// at returns the value that has the given weight before it. A centroid of one value
// fills its whole width; between the middles of others the value rises evenly.
func (d *TDigest) at(rank float64) float64 {
	value, end, before := math.NaN(), 0.0, 0.0
	for i, c := range d.centroids {
		middle, reach := before+c.weight/2, 0.0
		if c.weight == 1 {
			reach = 0.5
		}
		switch start := middle - reach; {
		case i > 0 && rank < start:
			share := (rank - end) / (start - end)
			return value*(1-share) + c.mean*share
		case rank <= middle+reach:
			return c.mean
		}
		value, end, before = c.mean, middle+reach, before+c.weight
	}
	return value
}
