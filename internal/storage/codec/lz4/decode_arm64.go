//go:build !purego

package lz4

import (
	"sync"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Decode decodes every block. It returns the index of a malformed one, or -1.
func Decode(blocks []Block) (bad int) {
	if simd.Current() == simd.Portable {
		return decodeWithLibrary(blocks)
	}
	return decodeAs(style{}, blocks)
}

// A style is a kernel's choice of the sequences that it decodes without a branch. There is one
// on arm64: up to 14 literals, and a match of up to 32 bytes at any offset.
type style struct{}

// advance decodes the first active streams until one stops, and returns its index.
func (style) advance(streams *[maxStreams]stream, active int, table *patterns) int {
	return advanceRepeat32(streams, active, table)
}

//go:noescape
func advanceRepeat32(streams *[maxStreams]stream, active int, table *patterns) int

// A pattern lets a table lookup build the start of a match that may overlap itself, with no branch.
type pattern struct {
	head   [32]uint8 // byte i of a match is byte head[i] of its source
	stride uint64    // the greatest multiple of the offset up to 32
	_      [24]byte  // makes 64 bytes
}

// patterns is indexed by offset. The last serves all greater offsets too.
type patterns [33]pattern

var patternTable = sync.OnceValue(func() *patterns {
	table := new(patterns)
	for offset := 1; offset < len(table); offset++ {
		p := &table[offset]
		p.stride = uint64(32 - 32%offset)
		for i := range p.head {
			p.head[i] = uint8(i % offset)
		}
	}
	return table
})
