package hash

import (
	"encoding/binary"
	"math/bits"
)

// wyhash is version "final 3" with the seed 0. Later versions give other hashes.
func wyhash(s []byte) uint64 {
	secret := [4]uint64{0xa0761d6478bd642f, 0xe7037ed1a0b428db, 0x8ebc6af09c88c6e3, 0x589965cc75374cc3}
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(s[at:]) }
	half := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(s[at:])) }
	var x, y uint64
	n, seed := len(s), secret[0]
	switch {
	case n > 16:
		lanes, at := [3]uint64{seed, seed, seed}, 0
		for ; n-at > 48; at += 48 {
			for i, lane := range lanes {
				lanes[i] = foldedProduct(word(at+16*i)^secret[i+1], word(at+16*i+8)^lane)
			}
		}
		for seed = lanes[0] ^ lanes[1] ^ lanes[2]; n-at > 16; at += 16 {
			seed = foldedProduct(word(at)^secret[1], word(at+8)^seed)
		}
		x, y = word(n-16), word(n-8)
	case n >= 4:
		x, y = half(0)<<32|half(n/8*4), half(n-4)<<32|half(n-4-n/8*4)
	case n > 0:
		x = uint64(s[0])<<16 | uint64(s[n/2])<<8 | uint64(s[n-1])
	}
	return foldedProduct(secret[1]^uint64(n), foldedProduct(x^secret[1], y^seed))
}

func foldedProduct(x, y uint64) uint64 {
	high, low := bits.Mul64(x, y)
	return high ^ low
}
