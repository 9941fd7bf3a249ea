package simd

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// HashStrings sets hashes[i] to the Hash of string i of a vector. It reads into the spare
// capacity of data.
func HashStrings(hashes []uint64, offsets []int, data []byte) {
	hashes = hashes[:max(len(offsets)-1, 0)]
	for i := hashVector(hashes, offsets, data); i < len(hashes); i++ {
		hashes[i] = Hash(data[offsets[i]:offsets[i+1]])
	}
}

// Hash returns a hash for tables in memory, with all 64 bits well mixed. It depends on the
// Level, so it must never be stored or shown. It reads into the spare capacity of s.
func Hash(s []byte) uint64 {
	if hash, ok := hashOneVector(s); ok {
		return hash
	}
	return hashPortable(s)
}

// hashPortable folds 16 bytes at a time into its state with one wide multiplication.
func hashPortable(s []byte) uint64 {
	// The fractions of the golden ratio, pi and e.
	const k0, k1, k2 = 0x9e3779b97f4a7c15, 0x243f6a8885a308d3, 0xb7e151628aed2a6b
	le := binary.LittleEndian
	state, n := uint64(k0), len(s)
	var a, b uint64
	switch {
	case n >= 16:
		a, b = le.Uint64(s[n-16:]), le.Uint64(s[n-8:])
		for ; len(s) > 16; s = s[16:] {
			state = fold(le.Uint64(s)^k1, le.Uint64(s[8:])^state)
		}
	case n >= 8:
		a, b = le.Uint64(s), le.Uint64(s[n-8:])
	case n >= 4:
		a, b = uint64(le.Uint32(s)), uint64(le.Uint32(s[n-4:]))
	case n > 0:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return fold(fold(a^k1, b^state)^uint64(n), k2)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// CRCWords returns the CRC-32C, without the final inversion, of at least 8 bytes taken as two or more words.
// The last word ends with s, so it may overlap the one before.
func CRCWords(s []byte) uint32 {
	_ = s[7]
	if crc, ok := crcWordsVector(s); ok {
		return crc
	}
	table := crc32.MakeTable(crc32.Castagnoli)
	front := crc32.Checksum(s[:max(8, (len(s)-1)&^7)], table)
	return ^crc32.Update(front, table, s[len(s)-8:])
}
