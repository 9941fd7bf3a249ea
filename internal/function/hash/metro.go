package hash

import (
	"encoding/binary"
	"math/bits"
)

// metro64 is the first MetroHash64, with the seed 0. Libraries have only the later one, whose constants differ.
func metro64(s []byte) uint64 {
	k := [4]uint64{0xc83a91e1, 0x8648dbdb, 0x7bdec03b, 0x2f5870a5}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(s[8*i:]) }
	right := func(x uint64, n int) uint64 { return bits.RotateLeft64(x, -n) }
	h := k[2]*k[0] + uint64(len(s))
	if len(s) >= 32 {
		v := [4]uint64{h, h, h, h}
		for ; len(s) >= 32; s = s[32:] {
			for i := range v {
				v[i] = right(v[i]+word(i)*k[i], 29) + v[i^2]
			}
		}
		v[2] ^= right((v[0]+v[3])*k[0]+v[1], 33) * k[1]
		v[3] ^= right((v[1]+v[2])*k[1]+v[0], 33) * k[0]
		v[0] ^= right((v[0]+v[2])*k[0]+v[3], 33) * k[1]
		v[1] ^= right((v[1]+v[3])*k[1]+v[2], 33) * k[0]
		h += v[0] ^ v[1]
	}
	if len(s) >= 16 {
		x, y := right(h+word(0)*k[0], 33)*k[1], right(h+word(1)*k[1], 33)*k[2]
		x ^= right(x*k[0], 35) + y
		h, s = h+(y^(right(y*k[3], 35)+x)), s[16:]
	}
	for i, rotation := range [4]int{33, 15, 13, 25} {
		if size := 8 >> i; len(s) >= size {
			h, s = h+littleEndian(s[:size])*k[3], s[size:]
			h ^= right(h, rotation) * k[1]
		}
	}
	h = (h ^ right(h, 33)) * k[0]
	return h ^ right(h, 33)
}
