package serialization

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// codeWidth returns the fewest bytes that can number some entries.
func codeWidth(entries int) int {
	switch {
	case entries <= math.MaxUint8+1:
		return 1
	case entries <= math.MaxUint16+1:
		return 2
	}
	return 4
}

// takeCodes fills codes with numbers of a width, each of which must pick one of some entries.
func takeCodes(c *cursor, codes []uint32, width, entries int) {
	widenCodes(c, codes, c.take(len(codes), width), entries)
}

// widenCodes is takeCodes for bytes that were already taken.
func widenCodes(c *cursor, codes []uint32, data []byte, entries int) {
	if len(codes) == 0 {
		return
	}
	var greatest uint64
	switch len(data) / len(codes) {
	case 1:
		greatest = copyCodes(codes, data)
	case 2:
		greatest = copyCodes(codes, view.Values[uint16](data))
	case 4:
		greatest = copyCodes(codes, view.Values[uint32](data))
	default:
		greatest = copyCodes(codes, view.Values[uint64](data))
	}
	if greatest >= uint64(entries) {
		c.corrupt("there is a code %d, but only %d entries", greatest, entries)
	}
}

func copyCodes[T vector.Unsigned](codes []uint32, stored []T) (greatest uint64) {
	simd.Convert(codes, stored)
	_, most := simd.MinMax(stored)
	return uint64(most)
}
