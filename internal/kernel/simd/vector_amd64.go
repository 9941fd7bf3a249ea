//go:build !purego

package simd

import (
	"math"
	"unsafe"
)

// Each function named ...Vector does the first rows of its job if the level allows, and says
// how many. The portable code does the rest. Kernels are never called for no rows.

// whole returns how many of n rows the kernels take, in steps of a power of two.
func whole(n, step int) int {
	if level < AVX2 {
		return 0
	}
	return n &^ (step - 1)
}

// spread repeats the low width bytes of v across a word.
func spread(v uint64, width int) uint64 {
	ones := ^uint64(0) >> (64 - 8*width)
	return v & ones * [...]uint64{1: lowBits, 2: 0x0001000100010001, 4: 0x100000001, 8: 1}[width]
}

func topBit(width int) uint64 { return 1 << (8*width - 1) }

func sumVector(values []byte, l lane) (sum uint64, done int) {
	size := whole(len(values), 64)
	if size == 0 {
		return 0, 0
	}
	// Flipping the sign bit adds it to every value, and makes them all unsigned.
	switch first, flip := &values[0], spread(l.sign, l.width); l.width {
	case 1:
		sum = sum8(first, size, flip)
	case 2:
		sum = sum16(first, size, flip)
	case 4:
		sum = sum32(first, size, flip)
	default:
		sum = sum64(first, size, flip)
	}
	done = size / l.width
	return sum - uint64(done)*l.sign, done
}

// minMaxVector fills candidates with values among which are the least and the greatest.
func minMaxVector(candidates *[8]uint64, values []byte, l lane) (done int) {
	size := whole(len(values), 64)
	if size == 0 {
		return 0
	}
	switch first, flip := &values[0], spread(l.sign^topBit(l.width), l.width); l.width {
	case 1:
		minMax8(candidates, first, size, flip)
	case 2:
		minMax16(candidates, first, size, flip)
	case 4:
		minMax32(candidates, first, size, flip)
	default:
		minMax64(candidates, first, size, flip)
	}
	return size / l.width
}

func withinVector(mask []uint8, values []byte, width int, lo, span uint64, outside uint8) (done int) {
	if done = whole(len(mask), 64); done == 0 {
		return 0
	}
	// AVX2 compares only signed integers, so both sides are moved by the sign bit.
	switch add, limit := spread(topBit(width)-lo, width), spread(span^topBit(width), width); width {
	case 1:
		above8(&mask[0], &values[0], done, add, limit, outside^1)
	case 2:
		above16(&mask[0], &values[0], done, add, limit, outside^1)
	case 4:
		above32(&mask[0], &values[0], done, add, limit, outside^1)
	default:
		above64(&mask[0], &values[0], done, add, limit, outside^1)
	}
	return done
}

func withinFloatsVector(mask []uint8, values []byte, width int, lo, hi float64, outside uint8) (done int) {
	if done = whole(len(mask), 64); done == 0 {
		return 0
	}
	if width == 4 {
		a, b := math.Float32bits(float32(lo)), math.Float32bits(float32(hi))
		withinFloat32(&mask[0], &values[0], done, spread(uint64(a), 4), spread(uint64(b), 4), outside)
	} else {
		withinFloat64(&mask[0], &values[0], done, math.Float64bits(lo), math.Float64bits(hi), outside)
	}
	return done
}

func nonEmptyVector(mask []uint8, offsets []int) (done int) {
	if done = whole(len(mask), 64); done > 0 {
		equalsNext(&mask[0], (*byte)(unsafe.Pointer(&offsets[0])), done, 0, 0, 1)
	}
	return done
}

func combineVector(dst, a, b []uint8, notA, notB, notDst uint8) (done int) {
	if done = whole(len(a), 32); done > 0 {
		combineMasks(&dst[0], &a[0], &b[0], done, notA^1, notB^1, notDst)
	}
	return done
}

func countVector(mask []uint8) (count, done int) {
	if done = whole(len(mask), 64); done > 0 {
		count = int(sumTruths(&mask[0], done, lowBits))
	}
	return count, done
}

func rowsVector(dst []uint32, mask []uint8) (count, done int) {
	if done = whole(len(mask), 64); done > 0 {
		count = trueRows(&dst[0], &mask[0], done, &setBits)
	}
	return count, done
}

// The sums take a size in bytes, a multiple of 64. They first XOR every word with flip.

//go:noescape
func sum8(values *byte, size int, flip uint64) uint64

//go:noescape
func sum16(values *byte, size int, flip uint64) uint64

//go:noescape
func sum32(values *byte, size int, flip uint64) uint64

//go:noescape
func sum64(values *byte, size int, flip uint64) uint64

// sumTruths takes the lesser of each byte and flip instead.
//
//go:noescape
func sumTruths(values *byte, size int, flip uint64) uint64

// These compare values XOR flip as signed integers. The size is a multiple of 64 bytes.

//go:noescape
func minMax8(candidates *[8]uint64, values *byte, size int, flip uint64)

//go:noescape
func minMax16(candidates *[8]uint64, values *byte, size int, flip uint64)

//go:noescape
func minMax32(candidates *[8]uint64, values *byte, size int, flip uint64)

//go:noescape
func minMax64(candidates *[8]uint64, values *byte, size int, flip uint64)

// These set n mask bytes, a multiple of 64, to a test XOR flip. The test is value+a > b for
// above, a <= value <= b for within, and being equal to the next word for equalsNext.

//go:noescape
func above8(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func above16(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func above32(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func above64(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func withinFloat32(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func withinFloat64(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func equalsNext(mask, values *byte, n int, a, b uint64, flip uint8)

// combineMasks sets n bytes of dst to ((a == 0) ^ flipA) & ((b == 0) ^ flipB) ^ flipDst.
//
//go:noescape
func combineMasks(dst, a, b *byte, n int, flipA, flipB, flipDst uint8)

// trueRows takes a multiple of 64 rows, and may write to as many of dst.
//
//go:noescape
func trueRows(dst *uint32, mask *byte, n int, setBits *[256]uint64) int

//go:noescape
func prefetch(table unsafe.Pointer, slotSize uintptr, hashes []uint64, shift uint, slotMask uint64)
