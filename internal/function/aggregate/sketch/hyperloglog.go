package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// WangHash is Thomas Wang's hash of 64 bits to 32.
func WangHash(word uint64) uint32 {
	word = ^word + word<<18
	word = (word ^ bits.RotateLeft64(word, -31)) * 21
	word = (word ^ bits.RotateLeft64(word, -11)) * 65
	return uint32(word ^ bits.RotateLeft64(word, -22))
}

// A LogSize is the shape of a HyperLogLog: 2^Precision buckets, for hashes of 32 or 64 bits.
type LogSize struct{ Precision, HashBits int }

func (s LogSize) buckets() int  { return 1 << s.Precision }
func (s LogSize) mostRank() int { return s.HashBits - s.Precision + 1 }
func (s LogSize) rankBits() int { return bits.Len(uint(s.HashBits - 1)) }

// zerosWidth is the bytes of the number of empty buckets.
func (s LogSize) zerosWidth() int { return 2 + s.Precision/16*2 }

// StoredBytes returns the length of the stored form.
func (s LogSize) StoredBytes() int {
	return s.buckets()*s.rankBits()/8 + 4*(s.mostRank()+1) + s.zerosWidth()
}

// A HyperLogLog estimates how many distinct hashes it was given (Flajolet and others, 2007).
//
// It is stored as the ranks, in 5 or 6 bits each; a UInt32 for each rank, which counts its buckets; and the count for rank 0 again.
type HyperLogLog struct {
	// ranks holds, for the hashes that end with its index, the highest place of the next one bit.
	ranks []uint8
	size  LogSize
}

// NewHyperLogLog returns one that takes a byte for each bucket.
func NewHyperLogLog(size LogSize) *HyperLogLog {
	return &HyperLogLog{make([]uint8, size.buckets()), size}
}

// Add takes in hashes.
func (h *HyperLogLog) Add(hashes ...uint64) {
	ranks, shift, stop := h.ranks, h.size.Precision&63, uint64(1)<<((h.size.mostRank()-1)&63)
	for _, hash := range hashes {
		rank := &ranks[hash&uint64(len(ranks)-1)]
		*rank = max(*rank, uint8(bits.TrailingZeros64(hash>>shift|stop))+1)
	}
}

// Touch reads the bucket of a hash.
func (h *HyperLogLog) Touch(hash uint64) uint64 { return uint64(h.ranks[hash&uint64(len(h.ranks)-1)]) }

// Merge takes in what another of the same size has seen, eight buckets at a time.
func (h *HyperLogLog) Merge(other *HyperLogLog) {
	const highBits = 0x8080808080808080
	for i := 0; i < len(h.ranks); i += 8 {
		mine, theirs := binary.LittleEndian.Uint64(h.ranks[i:]), binary.LittleEndian.Uint64(other.ranks[i:])
		keep := ((mine | highBits) - theirs) & highBits >> 7 * 0xff
		binary.LittleEndian.PutUint64(h.ranks[i:], mine&keep|theirs&^keep)
	}
}

// MergeStored takes in a stored form of StoredBytes. Eight ranks fill a whole number of bytes.
func (h *HyperLogLog) MergeStored(data []byte) {
	width, most := h.size.rankBits(), uint8(h.size.mostRank())
	for ranks := h.ranks; len(ranks) >= 8; ranks, data = ranks[8:], data[width:] {
		word := binary.LittleEndian.Uint64(data) & (1<<(8*width) - 1)
		for i := 0; word != 0; i, word = i+1, word>>width {
			ranks[i] = max(ranks[i], min(uint8(word&(1<<width-1)), most))
		}
	}
}

// Append appends the stored form.
func (h *HyperLogLog) Append(dst []byte) []byte {
	width := h.size.rankBits()
	for ranks := range slices.Chunk(h.ranks, 8) {
		var word uint64
		for i, rank := range ranks {
			word |= uint64(rank) << (i * width)
		}
		dst = wire.AppendWord(dst, word, width)
	}
	counts := h.histogram()
	return wire.AppendWord(wire.Append(dst, counts...), uint64(counts[0]), h.size.zerosWidth())
}

// histogram counts in four lanes, since neighbours often have the same rank.
func (h *HyperLogLog) histogram() []uint32 {
	var lanes [64][4]uint32
	for r := h.ranks; len(r) >= 4; r = r[4:] {
		lanes[r[0]%64][0]++
		lanes[r[1]%64][1]++
		lanes[r[2]%64][2]++
		lanes[r[3]%64][3]++
	}
	counts := make([]uint32, h.size.mostRank()+1)
	for rank := range counts {
		counts[rank] = lanes[rank][0] + lanes[rank][1] + lanes[rank][2] + lanes[rank][3]
	}
	return counts
}

// The one precision that has a table of biases, and the estimate below which it counts empty buckets instead.
const (
	measuredPrecision = 17
	leastCorrected    = 177700
)

// Estimate corrects small estimates by the number of empty buckets and, where it can, by
// measured biases (Heule, Nunkesser and Hall, "HyperLogLog in practice").
func (h *HyperLogLog) Estimate() uint64 {
	counts, buckets, sum := h.histogram(), float64(len(h.ranks)), 0.0
	for _, count := range slices.Backward(counts) {
		sum = sum/2 + float64(count)
	}
	estimate := 0.7213 / (1 + 1.079/buckets) * buckets * buckets / sum
	byEmpty := float64(buckets * (math.Log(buckets) - math.Log(float64(counts[0]))))
	switch measured := h.size.Precision == measuredPrecision; {
	case counts[0] > 0 && (measured && byEmpty < leastCorrected || !measured && estimate <= 2.5*buckets):
		estimate = byEmpty
	case measured && estimate <= 5*buckets:
		estimate -= biasAt(estimate)
	}
	return uint64(estimate + 0.5)
}

func biasAt(estimate float64) float64 {
	next := sort.Search(len(biases), func(i int) bool { return biases[i].estimate >= estimate })
	if next == 0 || next == len(biases) {
		return biases[max(next-1, 0)].bias
	}
	low, high := biases[next-1], biases[next]
	return low.bias + (high.bias-low.bias)/(high.estimate-low.estimate)*(estimate-low.estimate)
}
