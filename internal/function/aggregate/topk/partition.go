package topk

import (
	"cmp"
	"math"
)

// compare puts first the counter with the greater certain count, and then that with the greater possible one.
func compare(x, y Counter) int {
	if certain, other := x.Count-x.Error, y.Count-y.Error; certain != other {
		return cmp.Compare(other, certain)
	}
	return cmp.Compare(y.Count, x.Count)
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
		pivotEndsLeft := compare(pivot, counters[right]) < 0
		if pivotEndsLeft {
			swap(left, right)
		}
		i, j := left, right
		for i < j {
			swap(i, j)
			for i++; compare(counters[i], pivot) < 0; {
				i++
			}
			for j--; compare(pivot, counters[j]) < 0; {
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
