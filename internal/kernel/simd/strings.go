package simd

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	// decodeRun is how many strings are decoded before the copy width is chosen again.
	decodeRun = 512
	// decodeMargin is the end of the source that kernels leave to the careful path:
	// a length of two bytes and two of the widest steps.
	decodeMargin = 2 + 2*64
)

// DecodeStrings decodes up to len(ends) strings from src, each a varint length and that many
// bytes. It appends their bytes to data and sets ends[i] to where string i ends there, so for
// a new vector ends is offsets[1:].
//
// It stops early at a string that src does not hold in full, and returns the grown data, the
// number of strings and the bytes of src that they took. The data has Slack spare capacity,
// and all of its spare capacity may be overwritten.
func DecodeStrings(ends []int, data, src []byte) (out []byte, rows, used int) {
	size := len(data)
	data = slices.Grow(data, len(src)+Slack)
	data = data[:cap(data)]
	average := len(src) / max(len(ends), 1)
	for rows < len(ends) {
		run := ends[rows:min(rows+decodeRun, len(ends))]
		n, took := decodeStringsVector(run, data, size, src[used:], average)
		if n == 0 {
			if level != Portable && len(src)-used > decodeMargin {
				run = run[:1] // the kernel goes on after this long string
			}
			if n, took = decodeStringsPortable(run, data, size, src[used:]); n == 0 {
				break
			}
		}
		rows, used, size = rows+n, used+took, run[n-1]
		average = (average + 3*took/n) / 4
	}
	return data[:size], rows, used
}

func decodeStringsPortable(ends []int, data []byte, size int, src []byte) (rows, used int) {
	for i := range ends {
		rest := src[used:]
		if len(rest) > 32 && rest[0] <= 32 {
			*(*[32]byte)(data[size:]) = [32]byte(rest[1:])
			size, used = size+int(rest[0]), used+1+int(rest[0])
		} else {
			length, n := binary.Uvarint(rest)
			if n <= 0 || length > uint64(len(rest)-n) {
				return i, used
			}
			size += copy(data[size:], rest[n:n+int(length)])
			used += n + int(length)
		}
		ends[i] = size
	}
	return len(ends), used
}

// FindStrings finds up to len(bounds)/2 strings in src, which is as for DecodeStrings, and sets
// two bounds for each: where its bytes start and end. It returns the number of strings, which is
// less if src does not hold the next in full, and the bytes that they took.
func FindStrings(bounds []int, src []byte) (rows, used int) {
	for ; rows < len(bounds)/2; rows++ {
		if found := findStringsVector(bounds[2*rows:], src, used); found > 0 {
			if rows, used = rows+found, bounds[2*(rows+found)-1]; rows == len(bounds)/2 {
				break
			}
		}
		length, n := binary.Uvarint(src[used:])
		if n <= 0 || length > uint64(len(src)-used-n) {
			break
		}
		bounds[2*rows] = used + n
		used += n + int(length)
		bounds[2*rows+1] = used
	}
	return rows, used
}

// maxSize bounds one size in PrefixSum, so that no batch's sum can wrap around.
const maxSize = 1<<40 - 1

// PrefixSum reads len(ends) little-endian u64 sizes and sets ends[i] to base plus the sizes up
// to and including size i, so for a new vector ends is offsets[1:] and base is 0.
//
// It reports false, leaving ends undefined, if a size is 2^40 or more or the total overflows.
// The caller compares the last end with the bytes that it has.
func PrefixSum(ends []int, sizes []byte, base int) bool {
	const run = 1 << 22 // sizes that add up to less than 2^62
	sizes = sizes[:8*len(ends)]
	for len(ends) > 0 {
		n := min(len(ends), run)
		sum := uint64(base)
		seen, done := prefixSumVector(ends[:n], sizes, base)
		if done > 0 {
			sum = uint64(ends[done-1])
		}
		for i := done; i < n; i++ {
			size := binary.LittleEndian.Uint64(sizes[8*i:])
			seen, sum = seen|size, sum+size
			ends[i] = int(sum)
		}
		if seen > maxSize || sum > math.MaxInt {
			return false
		}
		ends, sizes, base = ends[n:], sizes[8*n:], int(sum)
	}
	return true
}

// NonEmpty sets mask[i] to whether string i of a vector has any bytes.
func NonEmpty(mask []uint8, offsets []int) {
	mask = mask[:max(len(offsets)-1, 0)]
	for i := nonEmptyVector(mask, offsets); i < len(mask); i++ {
		mask[i] = bit(offsets[i] != offsets[i+1])
	}
}

// GatherStrings appends the given rows of the vector (offsets, src) to data, and sets ends[i]
// to where rows[i] ends there. The result has Slack spare capacity, and all of its spare
// capacity may be overwritten. It reads into the spare capacity of src, which data must not share.
func GatherStrings(ends []int, data []byte, offsets []int, src []byte, rows []uint32) []byte {
	ends = ends[:len(rows)]
	size := len(data)
	for i := 0; i < len(rows); i++ {
		if done := gatherVector(ends[i:], data[:cap(data)], size, offsets, src, rows[i:]); done > 0 {
			if i, size = i+done, ends[i+done-1]; i == len(rows) {
				break
			}
		}
		s := src[offsets[rows[i]]:offsets[rows[i]+1]]
		if cap(data)-size < len(s)+Slack {
			data = slices.Grow(data[:size], totalSize(offsets, rows[i:])+Slack)
		}
		size += copy(data[size:cap(data)], s)
		ends[i] = size
	}
	return slices.Grow(data[:size], Slack)
}

func totalSize(offsets []int, rows []uint32) (size int) {
	for _, row := range rows {
		size += offsets[row+1] - offsets[row]
	}
	return size
}
