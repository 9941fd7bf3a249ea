package simd

import (
	"bytes"
	"encoding/binary"
)

// A Head is the start of a string, as much as a cache line holds. It is padded with zeros and
// then XORed with a flip of 0 or 0xff. A string whose head is less is less too, or greater if flipped.
type Head [64]byte

// HeadOf returns the head of s.
func HeadOf(s []byte, flip uint8) (head Head) {
	copy(head[:], s)
	for i, flips := 0, uint64(flip)*lowBits; i < len(head); i += 8 {
		binary.LittleEndian.PutUint64(head[i:], binary.LittleEndian.Uint64(head[i:])^flips)
	}
	return head
}

// ReachHeads sets mask[i] to whether the head of string i of a vector is at least heads[which[i]].
// It reads into the spare capacity of data.
func ReachHeads(mask []uint8, offsets []int, data []byte, flip uint8, heads []Head, which []uint32) {
	offsets, which = offsets[:len(mask)+1], which[:len(mask)]
	for i := reachHeadsVector(mask, offsets, data, flip, heads, which); i < len(mask); i++ {
		head := HeadOf(data[offsets[i]:offsets[i+1]], flip)
		mask[i] = bit(bytes.Compare(head[:], heads[which[i]][:]) >= 0)
	}
}
