package text

import (
	"encoding/binary"
	"math/bits"
)

const asciiZeros = 0x3030303030303030

// eightDigits returns the digits of a number below 10^8, one in each byte with the first lowest.
// It halves all lanes at once, dividing by 100 and by 10 with multiplications.
func eightDigits(x uint64) uint64 {
	fours := x/1e4 | x%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f0000007f
	pairs := hundreds | (fours-hundreds*100)<<16
	tens := pairs * 103 >> 10 & 0xf000f000f000f
	return tens | (pairs-tens*10)<<8
}

// appendDigits appends the last n of eight digits. It may write to the capacity after them.
func appendDigits(dst []byte, digits uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, (digits|asciiZeros)>>(64-8*uint(n)))[:len(dst)+n]
}

// appendUnsigned is strconv.AppendUint in base 10, without its copy.
func appendUnsigned(dst []byte, x uint64) []byte {
	if x >= 1e8 {
		return appendDigits(appendUnsigned(dst, x/1e8), eightDigits(x%1e8), 8)
	}
	digits := eightDigits(x)
	return appendDigits(dst, digits, 8-bits.TrailingZeros64(digits|1<<56)/8)
}

func appendSigned(dst []byte, x int64) []byte {
	// The sign is written first and then kept or not, since a branch on it would be a guess.
	negative := uint64(x >> 63)
	return appendUnsigned(append(dst, '-')[:len(dst)+int(negative&1)], uint64(x)^negative-negative)
}

// AppendPadded appends a number that is not negative, with leading zeros up to a width.
func AppendPadded(dst []byte, x int64, width int) []byte {
	switch {
	case x <= 0 && width <= 0:
		return dst
	case x >= 1e8 || width > 8:
		return appendDigits(AppendPadded(dst, x/1e8, width-8), eightDigits(uint64(max(x, 0))%1e8), 8)
	}
	digits := eightDigits(uint64(max(x, 0)))
	return appendDigits(dst, digits, max(width, 8-bits.TrailingZeros64(digits)/8))
}
