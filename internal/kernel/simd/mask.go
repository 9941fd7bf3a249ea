package simd

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// And sets dst[i] to a[i] && b[i], for every row of a. dst may be a or b.
func And(dst, a, b []uint8) { combine(dst, a, b, 0, 0, 0) }

// Or sets dst[i] to a[i] || b[i], for every row of a. dst may be a or b.
func Or(dst, a, b []uint8) { combine(dst, a, b, 1, 1, 1) }

// AndNot sets dst[i] to a[i] && !b[i], for every row of a. dst may be a or b.
func AndNot(dst, a, b []uint8) { combine(dst, a, b, 0, 1, 0) }

// Not sets dst[i] to !a[i], for every row of a. dst may be a.
func Not(dst, a []uint8) { combine(dst, a, a, 0, 0, 1) }

// Truth sets dst[i] to 1 where a[i] is not 0, and to 0 elsewhere. dst may be a.
func Truth(dst, a []uint8) { combine(dst, a, a, 0, 0, 0) }

const lowBits = 0x0101010101010101

// truths returns the first eight bytes of a mask as 0 or 1 each.
func truths(mask []uint8) uint64 {
	const low7 = 0x7f * lowBits
	x := binary.LittleEndian.Uint64(mask)
	return (x&low7 + low7 | x) >> 7 & lowBits
}

// combine is And with a choice of negating either input and the output.
func combine(dst, a, b []uint8, notA, notB, notDst uint8) {
	dst, b = dst[:len(a)], b[:len(a)]
	i := combineVector(dst, a, b, notA, notB, notDst)
	for ; i+8 <= len(a); i += 8 {
		x, y := truths(a[i:])^uint64(notA)*lowBits, truths(b[i:])^uint64(notB)*lowBits
		binary.LittleEndian.PutUint64(dst[i:], x&y^uint64(notDst)*lowBits)
	}
	for ; i < len(a); i++ {
		dst[i] = (bit(a[i] != 0)^notA)&(bit(b[i] != 0)^notB) ^ notDst
	}
}

// Count returns how many rows of a mask are true.
func Count(mask []uint8) int {
	count, i := countVector(mask)
	for ; i+8 <= len(mask); i += 8 {
		count += int(truths(mask[i:]) * lowBits >> 56)
	}
	for _, m := range mask[i:] {
		count += int(bit(m != 0))
	}
	return count
}

// setBits lists the places of each byte's set bits, one to a byte.
var setBits = func() (table [256]uint64) {
	for b := 1; b < len(table); b++ {
		table[b] = table[b&(b-1)]<<8 | uint64(bits.TrailingZeros(uint(b)))
	}
	return table
}()

// Rows returns the numbers of the true rows of a mask, in the memory of dst if that has room
// for every row.
func Rows(dst []uint32, mask []uint8) []uint32 {
	dst = slices.Grow(dst[:0], len(mask))[:len(mask)]
	n, i := rowsVector(dst, mask)
	for ; i+8 <= len(mask); i += 8 {
		for set := truths(mask[i:]); set != 0; set &= set - 1 {
			dst[n] = uint32(i + bits.TrailingZeros64(set)/8)
			n++
		}
	}
	for ; i < len(mask); i++ {
		dst[n] = uint32(i)
		n += int(bit(mask[i] != 0))
	}
	return dst[:n]
}
