package sketch

import (
	"math"
	"math/bits"
	"slices"
)

// sortedBelow is the length under which sorting beats partitioning.
const sortedBelow = 48

// Select moves to each of the given ascending positions the key that sorting would put there.
func Select(keys []uint64, positions []int) {
	selectWithin(keys, 0, positions, 2*bits.Len(uint(len(keys))))
}

// selectWithin is Select for the keys from base on. After too many bad pivots it sorts.
func selectWithin(keys []uint64, base int, positions []int, tries int) {
	if len(positions) == 0 {
		return
	}
	if len(keys) < sortedBelow || tries == 0 {
		slices.Sort(keys)
		return
	}
	x, y, z := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3]
	pivot := max(min(x, y), min(max(x, y), z))
	less := partition(keys, pivot)
	rest := less
	if less < len(keys)/8 { // perhaps many keys equal the pivot, so set them aside
		if rest = len(keys); pivot < math.MaxUint64 {
			rest = less + partition(keys[less:], pivot+1)
		}
	}
	left, _ := slices.BinarySearch(positions, base+less)
	right, _ := slices.BinarySearch(positions, base+rest)
	selectWithin(keys[:less], base, positions[:left], tries-1)
	selectWithin(keys[rest:], base+rest, positions[right:], tries-1)
}

// partition moves the keys below a pivot to the front, without a branch, and returns their number.
func partition(keys []uint64, pivot uint64) (less int) {
	for i, key := range keys {
		keys[i], keys[less] = keys[less], key
		_, borrow := bits.Sub64(key, pivot, 0)
		less += int(borrow)
	}
	return less
}
