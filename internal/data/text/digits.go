package text

import (
	"encoding/binary"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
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

// WriteIntegers returns the text of a vector of integers of up to 64 bits, without a call for each.
func WriteIntegers(a *vector.Arena, v vector.Vector) *vector.Strings {
	switch v := vector.Unwrap(a, v).(type) {
	case *vector.Fixed[uint8]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[uint16]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[uint32]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[uint64]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[int8]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[int16]:
		return writeIntegers(a, v.Values)
	case *vector.Fixed[int32]:
		return writeIntegers(a, v.Values)
	default:
		return writeIntegers(a, v.(*vector.Fixed[int64]).Values)
	}
}

func writeIntegers[T vector.Integer](a *vector.Arena, values []T) *vector.Strings {
	const longest, slack = len("-9223372036854775808"), 32
	offsets, data := vector.Alloc[int](a, len(values)+1), vector.Alloc[byte](a, longest*len(values)+slack)
	at := 0
	for i, value := range values {
		offsets[i], data[at] = at, '-'
		x := uint64(value)
		if value < 0 {
			x, at = -x, at+1
		}
		// The groups of eight digits do not wait for each other.
		head, middle, tail := x/1e16, x/1e8%1e8, x%1e8
		switch {
		case x >= 1e16:
			at = putEight(data, putEight(data, putFirst(data, at, head), middle), tail)
		case x >= 1e8:
			at = putEight(data, putFirst(data, at, middle), tail)
		default:
			at = putFirst(data, at, tail)
		}
	}
	offsets[len(values)] = at
	return &vector.Strings{Offsets: offsets, Data: data[:at]}
}

// putFirst writes a number below 10^8 without leading zeros, and returns where it ends.
func putFirst(data []byte, at int, x uint64) int {
	digits := eightDigits(x)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	binary.LittleEndian.PutUint64(data[at:], (digits|asciiZeros)>>(8*zeros&63))
	return at + 8 - zeros
}

func putEight(data []byte, at int, x uint64) int {
	binary.LittleEndian.PutUint64(data[at:], eightDigits(x)|asciiZeros)
	return at + 8
}
