//go:build !purego

package lz4

import "sync"

// A pattern lets shuffles build the start of a match that may overlap itself, with no branch.
//
// Byte i of a match is byte i%offset of its source. Where i is below the offset, the tables
// hold fromNowhere, and the byte is taken from a plain load. Elsewhere it is near the start.
type pattern struct {
	head       [32]uint8 // bytes 0 to 31, from the source's first 16
	fromFirst  [32]uint8 // bytes 32 to 63, from its first 16
	fromSecond [32]uint8 // bytes 32 to 63, from its second 16
	short      [16]uint8 // bytes 0 to 15, with no help from a plain load
	stride     uint64    // the greatest multiple of the offset up to 32
	_          uint64    // makes 128 bytes
}

// fromNowhere makes a shuffle give zero, and a blend take its other input.
const fromNowhere = 0x80

// patterns is indexed by offset. The last serves all greater offsets too.
type patterns [65]pattern

var patternTable = sync.OnceValue(func() *patterns {
	table := new(patterns)
	for offset := 1; offset < len(table); offset++ {
		p := &table[offset]
		p.stride = uint64(32 - 32%offset)
		for i, from := 0, 0; i < 64; i, from = i+1, from+1 {
			if from == offset {
				from = 0
			}
			first, second := uint8(fromNowhere), uint8(fromNowhere)
			if from < 16 && i >= offset {
				first = uint8(from)
			} else if i >= offset {
				second = uint8(from - 16)
			}
			if i < 16 {
				p.short[i] = uint8(from)
			}
			if i < 32 {
				p.head[i] = first
			} else {
				p.fromFirst[i-32], p.fromSecond[i-32] = first, second
			}
		}
	}
	return table
})
