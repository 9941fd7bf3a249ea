package hash

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// littleEndian reads a number of up to 8 bytes.
func littleEndian(s []byte) (x uint64) {
	if len(s) == 8 {
		return binary.LittleEndian.Uint64(s)
	}
	for i, b := range s {
		x |= uint64(b) << (8 * i)
	}
	return x
}

// mix64 is MurmurHash3's finalizer, with ClickHouse's salt.
func mix64(x uint64) uint64 {
	x ^= 0x4cf2d2baae6da887
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

// mix32 is Thomas Wang's hash from 64 to 32 bits, with rotations for its shifts and ClickHouse's salt.
func mix32(x uint64) uint32 {
	x ^= 0x75d9543de018bf45
	x = ^x + x<<18
	x = (x ^ bits.RotateLeft64(x, -31)) * 21
	x = (x ^ bits.RotateLeft64(x, -11)) * 65
	return uint32(x ^ bits.RotateLeft64(x, -22))
}

const cityMultiplier = 0x9ddfea08eb382d69

// mixPair is CityHash's reduction of 128 bits to 64.
func mixPair(first, second uint64) uint64 {
	x := (first ^ second) * cityMultiplier
	x = (second ^ x ^ x>>47) * cityMultiplier
	return (x ^ x>>47) * cityMultiplier
}

// fingerprintPair is FarmHash's fingerprint of a 128-bit number.
func fingerprintPair(first, second uint64) uint64 {
	x := (first ^ second) * cityMultiplier
	x = (second ^ x ^ x>>47) * cityMultiplier
	x = (x ^ x>>44) * cityMultiplier
	return (x ^ x>>41) * cityMultiplier
}

func murmur2Of32(s []byte) uint32 { return seededMurmur32(s, 0) }
func murmur2Of64(s []byte) uint64 { return seededMurmur64(s, 0) }

func kafkaMurmur(s []byte) uint32 { return seededMurmur32(s, 0x9747b28c) & math.MaxInt32 }
func gccMurmur(s []byte) uint64   { return seededMurmur64(s, 0xc70f6907) }

// seededMurmur32 is MurmurHash2.
func seededMurmur32(s []byte, seed uint32) uint32 {
	const multiplier = 0x5bd1e995
	h := seed ^ uint32(len(s))
	for ; len(s) >= 4; s = s[4:] {
		k := binary.LittleEndian.Uint32(s) * multiplier
		h = h*multiplier ^ (k^k>>24)*multiplier
	}
	if len(s) > 0 {
		h = (h ^ uint32(littleEndian(s))) * multiplier
	}
	h = (h ^ h>>13) * multiplier
	return h ^ h>>15
}

// seededMurmur64 is MurmurHash64A.
func seededMurmur64(s []byte, seed uint64) uint64 {
	const multiplier = 0xc6a4a7935bd1e995
	h := seed ^ uint64(len(s))*multiplier
	for ; len(s) >= 8; s = s[8:] {
		k := binary.LittleEndian.Uint64(s) * multiplier
		h = (h ^ (k^k>>47)*multiplier) * multiplier
	}
	if len(s) > 0 {
		h = (h ^ littleEndian(s)) * multiplier
	}
	h = (h ^ h>>47) * multiplier
	return h ^ h>>47
}

// xxHash32 is XXH32 with the seed 0.
func xxHash32(s []byte) uint32 {
	const p1, p2, p3, p4, p5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393
	h := uint32(len(s)) + p5
	if len(s) >= 16 {
		lanes := [4]uint32{(p1 + p2) % (1 << 32), p2, 0, 1<<32 - p1}
		for h -= p5; len(s) >= 16; s = s[16:] {
			for i, lane := range lanes {
				lanes[i] = bits.RotateLeft32(lane+binary.LittleEndian.Uint32(s[4*i:])*p2, 13) * p1
			}
		}
		for i, rotation := range [4]int{1, 7, 12, 18} {
			h += bits.RotateLeft32(lanes[i], rotation)
		}
	}
	for ; len(s) >= 4; s = s[4:] {
		h = bits.RotateLeft32(h+binary.LittleEndian.Uint32(s)*p3, 17) * p4
	}
	for _, b := range s {
		h = bits.RotateLeft32(h+uint32(b)*p5, 11) * p1
	}
	h = (h ^ h>>15) * p2
	h = (h ^ h>>13) * p3
	return h ^ h>>16
}
