//go:build !purego

package simd

import "sort"

// roomy returns how many of the ascending ends have Slack bytes after them in the capacity of data.
func roomy(ends []int, data []byte) int {
	if level < AVX2 {
		return 0
	}
	return sort.SearchInts(ends, cap(data)-Slack+1)
}

func skipWordVector(at, ends []int, data []byte, word uint64, size int, failed []uint8, missing uint8) (done int) {
	if done = roomy(ends, data); done > 0 {
		skipWord(at[:done], &ends[0], data, &failed[0], word, size, missing)
	}
	return done
}

func skipUntilVector(at, ends []int, data []byte, stop byte, failed []uint8, least int) (done int) {
	if done = roomy(ends, data); done > 0 {
		skipUntil(at[:done], &ends[0], data, &failed[0], least, stop)
	}
	return done
}

func markChangesVector(mask []uint8, rows []uint32, offsets []int, data []byte) (done bool) {
	if done = roomy(offsets[len(offsets)-1:], data) > 0; done {
		markChanges(&mask[0], rows, &offsets[0], data)
	}
	return done
}

//go:noescape
func skipWord(at []int, ends *int, data []byte, failed *uint8, word uint64, size int, missing uint8)

//go:noescape
func skipUntil(at []int, ends *int, data []byte, failed *uint8, least int, stop uint8)

// markChanges takes at least one row, each as long as the next.
//
//go:noescape
func markChanges(mask *uint8, rows []uint32, offsets *int, data []byte)
