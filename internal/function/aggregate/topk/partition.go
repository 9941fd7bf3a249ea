package topk

import (
	"cmp"
	"math"
	"math/bits"
)

// compare puts first the counter with the greater certain count, and then that with the greater possible one.
func compare(x, y Counter) int {
	if certain, other := x.Count-x.Error, y.Count-y.Error; certain != other {
		return cmp.Compare(other, certain)
	}
	return cmp.Compare(y.Count, x.Count)
}

// before is compare(*x, *y) < 0, with one branch for the caller instead of two.
func before(x, y *Counter) bool {
	_, borrow := bits.Sub64(y.Count, x.Count, 0)
	_, borrow = bits.Sub64(y.Count-y.Error, x.Count-x.Error, borrow)
	return borrow != 0
}

// sampledAbove is the length from which a sample chooses the pivot.
const sampledAbove = 600

// partition moves to position k the counter that sorting would put there, among those from left to right inclusive.
// It is Floyd and Rivest's Algorithm 489 (1975). Which of several equal counters survive follows from its exact swaps.
func partition(counters []Counter, left, right, k int) {
	swap := func(i, j int) { counters[i], counters[j] = counters[j], counters[i] }
	for left < right {
		if right-left > sampledAbove {
			from, to := sampleAround(left, right, k)
			partition(counters, from, to, k)
		}
		pivot := counters[k]
		swap(left, k)
		pivotEndsLeft := before(&pivot, &counters[right])
		if pivotEndsLeft {
			swap(left, right)
		}
		i, j := left, right
		for i < j {
			swap(i, j)
			for i++; before(&counters[i], &pivot); {
				i++
			}
			for j--; before(&pivot, &counters[j]); {
				j--
			}
		}
		if pivotEndsLeft {
			swap(left, j)
		} else {
			j++
			swap(right, j)
		}
		if j <= k {
			left = j + 1
		}
		if j >= k {
			right = j - 1
		}
	}
}

// sampleAround returns the range whose k-th counter is likely to be near that of the whole.
func sampleAround(left, right, k int) (from, to int) {
	n, rank := float64(right-left+1), float64(k-left+1)
	size := math.Exp(2*math.Log(n)/3) / 2
	deviation := math.Sqrt(math.Log(n)*size*(n-size)/n) / 2
	if rank < math.Floor(n/2) {
		deviation = -deviation
	}
	return max(left, int(float64(k)-rank*size/n+deviation)), min(right, int(float64(k)+(n-rank)*size/n+deviation))
}
