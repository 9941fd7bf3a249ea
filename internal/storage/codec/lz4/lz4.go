// Package lz4 decodes raw LZ4 blocks, several at a time.
//
// A block is a list of sequences:
//
//	u8   token: the count of literals in the high nibble, the match length less 4 in the low
//	     if the count is 15, bytes to add to it, up to the first that is not 255
//	     the literals, which are copied to the output; the last sequence ends here
//	u16  offset: how far back in the output the match starts
//	     if the low nibble is 15, bytes to add to it likewise
//
// A match longer than its offset repeats itself. Columns compress to very short sequences, so
// a plain decoder spends its time on mispredicted branches and on waiting for the next token.
// Ours decodes common sequences without a branch and advances several blocks in turn.
package lz4

import (
	"slices"

	"github.com/pierrec/lz4/v4"
)

// A Block is compressed bytes and room for exactly what they decode to.
// Nothing outside the two slices is read or written.
type Block struct {
	Dst, Src []byte
	// Unneeded is how many bytes at the end of Dst may be left with any contents.
	Unneeded int
}

// decodeWithLibrary is Decode for CPUs that have no kernel of ours.
func decodeWithLibrary(blocks []Block) (bad int) {
	for i, b := range blocks {
		if len(b.Dst) == 0 {
			if !finish(b, 0, 0) {
				return i
			}
		} else if n, err := lz4.UncompressBlock(b.Src, slices.Clip(b.Dst)); err != nil || n != len(b.Dst) {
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

const minMatch = 4

// finish decodes a block from the sequence at Src[in], whose output starts at Dst[out].
// It checks every step, and so can work up to the ends of both slices.
func finish(b Block, in, out int) bool {
	dst, src := b.Dst, b.Src
	for in < len(src) {
		if len(dst)-out < b.Unneeded {
			return true
		}
		token := int(src[in])
		length, at, ok := readLength(src, in+1, token>>4)
		if !ok || length > len(src)-at || length > len(dst)-out {
			return false
		}
		if length > 0 {
			out += copy(dst[out:], src[at:at+length])
		}
		if in = at + length; len(src)-in < 2 {
			return in == len(src) && token&15 == 0 && out == len(dst)
		}
		offset := int(src[in]) | int(src[in+1])<<8
		length, in, ok = readLength(src, in+2, token&15)
		if !ok || offset == 0 || offset > out || length > len(dst)-out-minMatch {
			return false
		}
		for from, end := out-offset, out+length+minMatch; out < end; {
			out += copy(dst[out:end], dst[from:out])
		}
	}
	return out == len(dst)
}

// readLength completes a token's nibble with the length bytes at src[at:].
func readLength(src []byte, at, nibble int) (length, next int, ok bool) {
	if nibble < 15 {
		return nibble, at, true
	}
	for length = nibble; at < len(src) && length >= 0; at++ {
		if length += int(src[at]); src[at] != 255 {
			return length, at + 1, length >= 0
		}
	}
	return 0, 0, false
}
