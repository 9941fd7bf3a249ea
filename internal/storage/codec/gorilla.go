package codec

import "math/bits"

// decodeGorilla decodes a counted start (see openCounted), the first value, and then a bit
// stream that says how each value differs from the one before:
//
//	0    not at all
//	11   z and k follow, in L-1 and L bits, where 2^(L-1) is the bits of a value; then as for 10
//	10   k bits follow, to be XORed into the value below its top z bits
func decodeGorilla(dst, payload []byte) bool {
	switch width, dst, body := openCounted(dst, payload); width {
	case 1:
		return gorilla[uint8](dst, body)
	case 2:
		return gorilla[uint16](dst, body)
	case 4:
		return gorilla[uint32](dst, body)
	case 8:
		return gorilla[uint64](dst, body)
	}
	return false
}

func gorilla[W word](dst, body []byte) bool {
	values, width := wordsOf[W](dst), widthOf[W]()
	if len(values) == 0 || len(body) < width {
		return len(values) == 0
	}
	valueBits := uint(8 * width)
	sizeBits := uint(bits.Len(valueBits))
	value := wordsOf[W](body)[0]
	values[0] = value

	stream, at := bitStream(body[width:]), uint(0)
	var size, below uint // of the bits that differ, and of those under them
	for i := 1; i < len(values); i++ {
		next := stream.peek(at)
		if next>>63 == 0 {
			values[i] = value
			at++
			continue
		}
		head := uint(2)
		if next>>62 == 3 {
			above := uint(next << 2 >> (65 - sizeBits))
			size = uint(next << (1 + sizeBits) >> (64 - sizeBits))
			if above+size > valueBits {
				return false
			}
			head, below = 1+2*sizeBits, valueBits-above-size
		}
		if next <<= head; size == 0 {
			return false
		} else if head+size > 57 {
			next = stream.peek64(at + head)
		}
		value ^= W(next >> ((64 - size) & 63) << (below & 63))
		values[i] = value
		at += head + size
	}
	return stream.reaches(at)
}
