//go:build !purego

package simd

import (
	"bytes"
	"math"
	"unsafe"
)

// Each function named ...Vector does the first rows of its job if the level allows, and says
// how many. The portable code does the rest. Kernels are never called for no rows.

func detect() Level { return NEON }

// whole returns how many of n rows the kernels take, in steps of a power of two.
func whole(n, step int) int {
	if level == Portable {
		return 0
	}
	return n &^ (step - 1)
}

func withinVector(mask []uint8, values []byte, width int, lo, span uint64, outside uint8) (done int) {
	if done = whole(len(mask), 32); done == 0 {
		return 0
	}
	switch width {
	case 1:
		within8(&mask[0], &values[0], done, lo, span, outside)
	case 2:
		within16(&mask[0], &values[0], done, lo, span, outside)
	case 4:
		within32(&mask[0], &values[0], done, lo, span, outside)
	default:
		within64(&mask[0], &values[0], done, lo, span, outside)
	}
	return done
}

func withinFloatsVector(mask []uint8, values []byte, width int, lo, hi float64, outside uint8) (done int) {
	if done = whole(len(mask), 32); done == 0 {
		return 0
	}
	if width == 4 {
		a, b := math.Float32bits(float32(lo)), math.Float32bits(float32(hi))
		withinFloat32(&mask[0], &values[0], done, uint64(a), uint64(b), outside)
	} else {
		withinFloat64(&mask[0], &values[0], done, math.Float64bits(lo), math.Float64bits(hi), outside)
	}
	return done
}

func nonEmptyVector(mask []uint8, offsets []int) (done int) {
	if done = whole(len(mask), 32); done > 0 {
		equalsNext(&mask[0], (*byte)(unsafe.Pointer(&offsets[0])), done, 0, 0, 1)
	}
	return done
}

func combineVector(dst, a, b []uint8, notA, notB, notDst uint8) (done int) {
	if done = whole(len(a), 32); done > 0 {
		combineMasks(&dst[0], &a[0], &b[0], done, notA, notB, notDst)
	}
	return done
}

func countVector(mask []uint8) (count, done int) {
	if done = whole(len(mask), 64); done > 0 {
		count = countTruths(&mask[0], done)
	}
	return count, done
}

func rowsVector(dst []uint32, mask []uint8) (count, done int) {
	if done = whole(len(mask), 64); done > 0 {
		count = trueRows(&dst[0], &mask[0], done, &setBits)
	}
	return count, done
}

// compressVector takes only bytes. A register holds too few wider values to be sure of beating a gather.
func compressVector(dst, values []byte, width int, mask []uint8) (rowsRead, bytesWritten int, ok bool) {
	if rowsRead = whole(len(mask), 64); rowsRead == 0 || width > 1 {
		return 0, 0, false
	}
	limit := len(dst) - Slack
	bytesWritten = compress8(&dst[0], &values[0], &mask[0], rowsRead, limit, &setBits)
	return rowsRead, bytesWritten, bytesWritten <= limit
}

func decodeStringsVector(ends []int, data []byte, size int, src []byte, average int) (rows, used int) {
	// Copying too much is cheap and a second step is not, so aim at twice the average.
	switch {
	case level == Portable || len(src) <= decodeMargin:
		return 0, 0
	case average < 18:
		return decode32(ends, data, size, src)
	case average < 36:
		return decode64(ends, data, size, src)
	}
	return decode128(ends, data, size, src)
}

func gatherVector(ends []int, data []byte, size int, offsets []int, src []byte, rows []uint32) (done int) {
	if level == Portable || len(offsets) == 0 {
		return 0
	}
	return gather(ends, data, size, offsets, src, rows)
}

// indexVector returns the place of the needle, or else the place from which to go on looking.
func indexVector(haystack []byte, n *Needle) (at int, found bool) {
	if level == Portable {
		return 0, false
	}
	// A turn of the kernel tries 32 places, and reads the needle or its prefix at each.
	last := len(haystack) - 32 - max(len(n.text), len(n.prefix))
	for prefixBits := uint32(uint64(1)<<min(len(n.text), len(n.prefix)) - 1); at <= last; at++ {
		if at, found = findPrefix(&haystack[0], at, last, n, prefixBits); !found {
			break
		}
		if len(n.text) <= len(n.prefix) || bytes.HasPrefix(haystack[at:], n.text) {
			return at, true
		}
	}
	return at, false
}

// These set n mask bytes, a multiple of 32, to a test XOR flip. The test is value-a <= b for unsigned
// integers, a <= value <= b for floats, and being equal to the next word for equalsNext.

//go:noescape
func within8(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func within16(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func within32(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func within64(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func withinFloat32(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func withinFloat64(mask, values *byte, n int, a, b uint64, flip uint8)

//go:noescape
func equalsNext(mask, values *byte, n int, a, b uint64, flip uint8)

// combineMasks is combine for a multiple of 32 rows.
//
//go:noescape
func combineMasks(dst, a, b *byte, n int, notA, notB, notDst uint8)

// countTruths takes a multiple of 64 rows.
//
//go:noescape
func countTruths(mask *byte, n int) int

// trueRows takes a multiple of 64 rows, and may write to as many of dst.
//
//go:noescape
func trueRows(dst *uint32, mask *byte, n int, setBits *[256]uint64) int

// compress8 takes a multiple of 64 bytes, and returns how many it kept. It stops once that is more
// than limit, and writes up to Slack bytes past limit.
//
//go:noescape
func compress8(dst, values *byte, mask *uint8, n, limit int, setBits *[256]uint64) int

// These decode strings to data[size:] until ends is full, or a string is in the last decodeMargin
// bytes of src or has 16 KiB or more. They write no further past size than they read into src.
// Each is named for the bytes that it copies before it looks at a string's length.

//go:noescape
func decode32(ends []int, data []byte, size int, src []byte) (rows, used int)

//go:noescape
func decode64(ends []int, data []byte, size int, src []byte) (rows, used int)

//go:noescape
func decode128(ends []int, data []byte, size int, src []byte) (rows, used int)

// gather stops at a row that is out of range, or has under Slack bytes after it in the
// capacity of src or in data.
//
//go:noescape
func gather(ends []int, data []byte, size int, offsets []int, src []byte, rows []uint32) int

// findPrefix looks for the needle's probes and prefix, 32 places a turn, in turns that start
// from the place from up to last. If it finds none, at is the first place not tried.
//
//go:noescape
func findPrefix(haystack *byte, from, last int, needle *Needle, prefixBits uint32) (at int, found bool)
