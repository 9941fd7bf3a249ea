// Package siphash computes ClickHouse's sipHash64 and sipHash128.
//
// Both are SipHash-2-4 with the 64-bit finalisation, and a zero key unless one is given. The 128-bit
// form folds the final state into two halves, and so differs from the reference one that libraries offer.
package siphash

import (
	"encoding/binary"
	"math/bits"
)

type state struct{ v0, v1, v2, v3 uint64 }

func (s state) round() state {
	s.v0 += s.v1
	s.v2 += s.v3
	s.v1 = bits.RotateLeft64(s.v1, 13) ^ s.v0
	s.v3 = bits.RotateLeft64(s.v3, 16) ^ s.v2
	s.v0 = bits.RotateLeft64(s.v0, 32) + s.v3
	s.v2 += s.v1
	s.v1 = bits.RotateLeft64(s.v1, 17) ^ s.v2
	s.v3 = bits.RotateLeft64(s.v3, 21) ^ s.v0
	s.v2 = bits.RotateLeft64(s.v2, 32)
	return s
}

func (s state) absorb(word uint64) state {
	s.v3 ^= word
	s = s.round().round()
	s.v0 ^= word
	return s
}

// A Key is SipHash's 128 bits of key.
type Key [2]uint64

// Sum128 returns sipHash128, whose bytes are low and then high, both little-endian.
func Sum128(data []byte) (low, high uint64) { return Key{}.Sum128(data) }

// Sum128 returns sipHash128Keyed.
func (k Key) Sum128(data []byte) (low, high uint64) {
	s := k.compress(data, 0, 0xff)
	return s.v0 ^ s.v1, s.v2 ^ s.v3
}

// Reference128 returns the 128-bit form that SipHash's authors define.
func (k Key) Reference128(data []byte) (low, high uint64) {
	s := k.compress(data, 0xee, 0xee)
	low = s.v0 ^ s.v1 ^ s.v2 ^ s.v3
	s.v1 ^= 0xdd
	s = s.round().round().round().round()
	return low, s.v0 ^ s.v1 ^ s.v2 ^ s.v3
}

// compress returns the final state. The two marks tell the sizes of output apart.
func (k Key) compress(data []byte, firstMark, lastMark uint64) state {
	s := state{k[0] ^ 0x736f6d6570736575, k[1] ^ firstMark ^ 0x646f72616e646f6d, k[0] ^ 0x6c7967656e657261, k[1] ^ 0x7465646279746573}
	last := [8]byte{7: byte(len(data))}
	for ; len(data) >= 8; data = data[8:] {
		s = s.absorb(binary.LittleEndian.Uint64(data))
	}
	copy(last[:], data)
	s = s.absorb(binary.LittleEndian.Uint64(last[:]))
	s.v2 ^= lastMark
	return s.round().round().round().round()
}

// Sum64 returns sipHash64.
func Sum64(data []byte) uint64 {
	low, high := Sum128(data)
	return low ^ high
}
