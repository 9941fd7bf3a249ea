package codec

import "encoding/binary"

// A bitStream is read from the most significant bit of each byte on. Past its end it reads as
// zeros, so a decoder needs to check its position only once, when it is done.
type bitStream []byte

// peek returns at least the 57 bits from a position, in the high bits.
func (s bitStream) peek(at uint) uint64 {
	var word [8]byte
	if i := at >> 3; i+8 <= uint(len(s)) {
		return binary.BigEndian.Uint64(s[i:i+8]) << (at & 7)
	} else if i < uint(len(s)) {
		copy(word[:], s[i:])
	}
	return binary.BigEndian.Uint64(word[:]) << (at & 7)
}

// peek64 returns all the 64 bits from a position.
func (s bitStream) peek64(at uint) uint64 { return s.peek(at)>>32<<32 | s.peek(at+32)>>32 }

func (s bitStream) reaches(at uint) bool { return (at+7)/8 <= uint(len(s)) }

// openCounted reads the common start (see openWords) and a u32 count of the values.
// The width is 0 if they are malformed.
func openCounted(dst, payload []byte) (width int, values, body []byte) {
	width, values, body = openWords(dst, payload)
	if len(body) < 4 || uint64(binary.LittleEndian.Uint32(body)) != uint64(len(values)/width) {
		return 0, nil, nil
	}
	return width, values, body[4:]
}
