package str

import (
	"bytes"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// byteDefs returns the functions that look at which bytes a string has.
func byteDefs() []function.Def {
	return []function.Def{
		textual.Total("stringBytesUniq", "The number of distinct bytes.", 1, types.UInt16, textual.Measure(distinctBytes)),
		textual.Total("stringBytesEntropy", "Shannon's entropy of the bytes, in bits.", 1, types.Float64, textual.Measure(byteEntropy)),
		textual.Total("toStringCutToZero", "What comes before the first zero byte.", 1, types.String, textual.Part(func(s []byte) []byte {
			s, _, _ = bytes.Cut(s, []byte{0})
			return s
		})),
	}
}

func distinctBytes(s []byte) (n uint16) {
	var seen [256]uint8
	for _, b := range s {
		n, seen[b] = n+uint16(1-seen[b]), 1
	}
	return n
}

func byteEntropy(s []byte) (entropy float64) {
	var counts [256]uint32
	for _, b := range s {
		counts[b]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			entropy -= share * math.Log2(share)
		}
	}
	return entropy
}
