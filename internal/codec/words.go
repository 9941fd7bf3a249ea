package codec

import (
	"encoding/binary"
	"unsafe"
)

// A word is a value of one of the widths that codecs work on.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// widthOf is a constant in each instantiation, so that switches on it cost nothing.
func widthOf[W word]() int { return int(unsafe.Sizeof(W(0))) }

func load[W word](b []byte) W {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		return W(b[0])
	case 2:
		return W(binary.LittleEndian.Uint16(b))
	case 4:
		return W(binary.LittleEndian.Uint32(b))
	}
	return W(binary.LittleEndian.Uint64(b))
}

func store[W word](b []byte, v W) {
	switch unsafe.Sizeof(v) {
	case 1:
		b[0] = byte(v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	default:
		binary.LittleEndian.PutUint64(b, uint64(v))
	}
}

// openWords reads the start that Delta, DoubleDelta, Gorilla and GCD share:
//
//	u8 width of a value
//	u8 s, the decoded size modulo the width
//	s bytes that go unchanged to the front of the output
//
// It returns the rest of dst, a whole number of values, and the rest of the payload.
// The width is 0 if the start is malformed.
func openWords(dst, payload []byte) (width int, values, body []byte) {
	if len(payload) < 2 || payload[0] == 0 {
		return 0, nil, nil
	}
	width = int(payload[0])
	odd := len(dst) % width // old versions left the second byte unset
	if len(payload) < 2+odd {
		return 0, nil, nil
	}
	copy(dst, payload[2:2+odd])
	return width, dst[odd:], payload[2+odd:]
}
