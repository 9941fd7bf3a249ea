// Package lz4 decodes raw LZ4 blocks, several at a time.
package lz4

import "github.com/pierrec/lz4/v4"

// A Block is compressed bytes and room for exactly what they decode to.
type Block struct{ Dst, Src []byte }

// Decode decodes every block. It returns the index of a malformed one, or -1.
func Decode(blocks []Block) (bad int) {
	for i, b := range blocks {
		if n, err := lz4.UncompressBlock(b.Src, b.Dst); err != nil || n != len(b.Dst) {
			return i
		}
	}
	return -1
}

// Literal returns the size bytes that src decodes to, if it holds them uncompressed.
func Literal(src []byte, size int) ([]byte, bool) {
	if len(src) <= size {
		return nil, false
	}
	length, at, ok := readLength(src, 1, int(src[0]>>4))
	if !ok || length != size || at+size != len(src) || src[0]&15 != 0 {
		return nil, false
	}
	return src[at:], true
}

// readLength completes a token's nibble with the length bytes at src[at:].
func readLength(src []byte, at, nibble int) (length, next int, ok bool) {
	if nibble < 15 {
		return nibble, at, true
	}
	for length = nibble; at < len(src); at++ {
		if length += int(src[at]); src[at] != 255 {
			return length, at + 1, true
		}
	}
	return 0, 0, false
}
