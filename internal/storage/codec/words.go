package codec

import "unsafe"

// A word is a value of one of the widths that codecs work on.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// widthOf is a constant in each instantiation.
func widthOf[W word]() int { return int(unsafe.Sizeof(W(0))) }

// wordsOf views bytes as values. Like every platform that we build for, it takes the machine
// to be little-endian and to allow any alignment.
func wordsOf[W word](b []byte) []W {
	if len(b) < widthOf[W]() {
		return nil
	}
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/widthOf[W]())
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
