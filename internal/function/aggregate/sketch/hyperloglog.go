package sketch

import (
	"math"
	"math/bits"
	"slices"
)

// A HyperLogLog estimates how many distinct hashes it was given.
type HyperLogLog struct {
	// ranks holds, for the hashes that start with its index, the latest place of the next one bit.
	ranks     []uint8
	precision int
}

// NewHyperLogLog returns one of 2^precision bytes.
func NewHyperLogLog(precision int) *HyperLogLog {
	return &HyperLogLog{make([]uint8, 1<<precision), precision}
}

// Add takes in a hash.
func (h *HyperLogLog) Add(hash uint64) {
	rank := &h.ranks[hash>>(64-h.precision)]
	*rank = max(*rank, uint8(bits.LeadingZeros64(hash<<h.precision|1))+1)
}

// Merge takes in what another of the same precision has seen.
func (h *HyperLogLog) Merge(other *HyperLogLog) {
	for i, rank := range other.ranks {
		h.ranks[i] = max(h.ranks[i], rank)
	}
}

// Estimate follows Ertl, "New cardinality estimation algorithms for HyperLogLog sketches"
// (2017), which needs no table of corrections.
func (h *HyperLogLog) Estimate() uint64 {
	var histogram [65]float64
	for _, rank := range h.ranks {
		histogram[rank]++
	}
	size, sum := float64(len(h.ranks)), 0.0
	for _, count := range slices.Backward(histogram[1:]) {
		sum = (sum + count) / 2
	}
	empty := histogram[0] / size
	sum += size * empty
	for weight := size; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += weight * empty
	}
	return uint64(math.Round(size * size / (2 * math.Ln2 * sum)))
}
