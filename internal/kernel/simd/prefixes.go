package simd

import (
	"encoding/binary"
	"math"
)

// Prefix returns the first eight bytes of data[start:end], padded with zeros, as a number that sorts like them.
func Prefix(data []byte, start, end int) uint64 {
	if start+8 > len(data) {
		var padded [8]byte
		copy(padded[:], data[start:end])
		return binary.BigEndian.Uint64(padded[:])
	}
	return binary.BigEndian.Uint64(data[start:]) &^ (math.MaxUint64 >> (8 * uint(min(end-start, 8))))
}

// Prefixes sets each of words to the Prefix of that string of a vector, XORed with flip.
func Prefixes(words []uint64, offsets []int, data []byte, flip uint64) {
	offsets = offsets[:len(words)+1]
	for i := prefixesVector(words, offsets, data, flip); i < len(words); i++ {
		words[i] = Prefix(data, offsets[i], offsets[i+1]) ^ flip
	}
}
