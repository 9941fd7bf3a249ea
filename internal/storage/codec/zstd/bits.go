package zstd

import (
	"encoding/binary"
	"math/bits"
)

// A backward stream is read from its last bit to its first. Reads load the eight bytes that end
// at the position, which the headers before any stream make possible.
type backward struct {
	pos   int // in bits from the start of the frame; those below it are unread
	first int
}

// openBackward opens src[at:], whose highest set bit marks its end.
func openBackward(src []byte, at int) (backward, bool) {
	last := len(src) - 1
	if at < 8 || at > last || src[last] == 0 {
		return backward{}, false
	}
	return backward{pos: last*8 + bits.Len8(src[last]) - 1, first: at * 8}, true
}

// left is negative once more was read than there is.
func (b *backward) left() int { return b.pos - b.first }

// peek returns the next n bits, at most 56. Those past the stream's first are arbitrary.
func (b *backward) peek(src []byte, n int) int {
	pos := max(b.pos, b.first)
	window := binary.LittleEndian.Uint64(src[pos>>3-7:])
	return int(window >> ((56 + pos&7 - n) & 63) & (1<<(n&63) - 1))
}

func (b *backward) read(src []byte, n int) int {
	value := b.peek(src, n)
	b.pos -= n
	return value
}

// peekForward returns n bits, at most 16, from bit pos of src on. Past its end they are zeros.
func peekForward(src []byte, pos, n int) int {
	at := min(pos>>3, len(src))
	return littleEndian(src[at:min(at+3, len(src))]) >> (pos & 7) & (1<<n - 1)
}
