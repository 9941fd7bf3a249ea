package sketch

import (
	"math"
	"math/bits"
	"slices"
)

// sortedBelow is the length under which sorting beats partitioning.
const sortedBelow = 48

// A Word is a key that sorts as a number.
type Word interface {
	uint8 | uint16 | uint32 | uint64
}

// Select moves to each of the given ascending positions the key that sorting would put there.
func Select[K Word](keys []K, positions []int) {
	selectWithin(keys, 0, positions, 2*bits.Len(uint(len(keys))))
}

// selectWithin is Select for the keys from base on. After too many bad pivots it sorts.
func selectWithin[K Word](keys []K, base int, positions []int, tries int) {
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
		if rest = len(keys); pivot < ^K(0) {
			rest = less + partition(keys[less:], pivot+1)
		}
	}
	left, _ := slices.BinarySearch(positions, base+less)
	right, _ := slices.BinarySearch(positions, base+rest)
	selectWithin(keys[:less], base, positions[:left], tries-1)
	selectWithin(keys[rest:], base+rest, positions[right:], tries-1)
}

// partition moves the keys below a pivot to the front, without a branch, and returns their number.
func partition[K Word](keys []K, pivot K) (less int) {
	for i, key := range keys {
		keys[i], keys[less] = keys[less], key
		_, borrow := bits.Sub64(uint64(key), uint64(pivot), 0)
		less += int(borrow)
	}
	return less
}

// Pick sets results[i] to the key that sorting would put at positions[i]. It reorders the keys.
func Pick[K Word](results []uint64, keys []K, positions []int) {
	if size := uint64(^K(0)); size <= math.MaxUint16 && uint64(len(keys)) > 4*size {
		pickByCounting(results, keys, positions)
		return
	}
	if slices.IsSorted(positions) {
		Select(keys, positions)
	} else {
		Select(keys, slices.Sorted(slices.Values(positions)))
	}
	for i, position := range positions {
		results[i] = uint64(keys[position])
	}
}

func pickByCounting[K Word](results []uint64, keys []K, positions []int) {
	upTo := make([]int, int(^K(0))+1)
	for _, key := range keys {
		upTo[key]++
	}
	for key := 1; key < len(upTo); key++ {
		upTo[key] += upTo[key-1]
	}
	for i, position := range positions {
		key, _ := slices.BinarySearch(upTo, position+1)
		results[i] = uint64(key)
	}
}
