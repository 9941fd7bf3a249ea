//go:build !purego

package frame

import (
	"encoding/binary"
	"math/bits"

	"github.com/go-faster/city"
)

// The constants of CityHash v1.0.2.
const (
	cityK0   = 0xc3a5c85c97cb3127
	cityK1   = 0xb492b66fbe98f273
	cityK3   = 0xc949d7c7509e6557
	cityFold = 0x9ddfea08eb382d69
)

// cityState is what CityHash carries from one 64 bytes to the next.
type cityState struct{ x, y, z, v0, v1, w0, w1 uint64 }

// cityRounds mixes size bytes, a multiple of 128, into the state.
//
//go:noescape
func cityRounds(s *cityState, data *byte, size int)

// checksum equals city.CH128. Hashing is the first touch of a mapped frame, so this one
// prefetches across pages, which the CPU does not do by itself.
func checksum(b []byte) city.U128 {
	if len(b) < 16+128 {
		return city.CH128(b)
	}
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(b[at:]) }
	right := func(v uint64, n int) uint64 { return bits.RotateLeft64(v, -n) }

	// The first 16 bytes are the seed.
	size := len(b) - 16
	s := cityState{x: word(0) ^ cityK3, y: word(8), z: uint64(size) * cityK1}
	s.v0 = right(s.y^cityK1, 49)*cityK1 + word(16)
	s.v1 = right(s.v0, 42)*cityK1 + word(24)
	s.w0 = right(s.y+s.z, 35)*cityK1 + s.x
	s.w1 = right(s.x+word(104), 53) * cityK1
	cityRounds(&s, &b[16], size&^127)
	s.y += right(s.w0, 37)*cityK0 + s.z
	s.x += right(s.v0+s.z, 49) * cityK0

	// What is left goes in backwards from the end, 32 bytes at a time.
	for at := len(b) - 32; at+32 > len(b)-size&127; at -= 32 {
		s.y = right(s.y-s.x, 42)*cityK0 + s.v1
		s.w0 += word(at + 16)
		s.x = right(s.x, 49)*cityK0 + s.w0
		s.w0 += s.v0
		first := s.v0 + word(at)
		three := first + word(at+8) + word(at+16)
		s.v0, s.v1 = three+word(at+24), right(s.v1+first+word(at+24), 21)+right(three, 44)+first
	}
	x, y := fold(s.x, s.v0), fold(s.y, s.w0)
	return city.U128{Low: fold(x+s.v1, s.w1) + y, High: fold(x+s.w1, y+s.v1)}
}

// fold hashes two words to one.
func fold(low, high uint64) uint64 {
	mix := func(v uint64) uint64 { return v*cityFold ^ v*cityFold>>47 }
	return mix(high^mix(low^high)) * cityFold
}
