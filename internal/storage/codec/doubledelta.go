package codec

// decodeDoubleDelta decodes a counted start (see openCounted), the first value and the first
// delta as far as the count has them, and then a bit stream of changes to the delta:
//
//	0                             none
//	10, 110, 1110, 11110, 11111   a sign (1 is minus), then m in 6, 8, 11, 31 or 63 bits: ±(m+1)
func decodeDoubleDelta(dst, payload []byte) bool {
	switch width, dst, body := openCounted(dst, payload); width {
	case 1:
		return doubleDelta[uint8](dst, body)
	case 2:
		return doubleDelta[uint16](dst, body)
	case 4:
		return doubleDelta[uint32](dst, body)
	case 8:
		return doubleDelta[uint64](dst, body)
	}
	return false
}

// A changeCode has size bits in all. Shifted to the low end, its sign and m are under these masks.
type changeCode struct{ size, sign, m uint64 }

// changeCodes is indexed by a code's first five bits. The longest code is handled apart.
var changeCodes = func() (table [32]changeCode) {
	at := 0
	for ones, mBits := range [...]uint64{0, 6, 8, 11, 31} {
		code := changeCode{uint64(ones) + 2 + mBits, 1 << mBits, 1<<mBits - 1}
		if ones == 0 {
			code = changeCode{size: 1}
		}
		for range 16 >> ones {
			table[at] = code
			at++
		}
	}
	return table
}()

func doubleDelta[W word](dst, body []byte) bool {
	values := wordsOf[W](dst)
	head := min(len(dst), 2*widthOf[W]())
	if len(body) < head {
		return false
	}
	if copy(dst, body[:head]); len(values) < 2 {
		return true
	}
	value, delta := values[0]+values[1], values[1]
	values[1] = value

	stream, at := bitStream(body[head:]), uint(0)
	for i := 2; i < len(values); i++ {
		next := stream.peek(at)
		if next>>56 == 0 && i+8 <= len(values) { // a steady step, which the codec is made for
			for j := range values[i : i+8] {
				value += delta
				values[i+j] = value
			}
			i, at = i+7, at+8
			continue
		}
		var change, minus uint64
		if start := next >> 59; start < 31 {
			code := &changeCodes[start]
			field := next >> (-code.size & 63)
			change, minus = field&code.m+next>>63, -(field&code.sign)>>63
			at += uint(code.size)
		} else {
			next = stream.peek64(at + 5)
			change, minus = next<<1>>1+1, next>>63
			at += 5 + 64
		}
		delta += W(change ^ -minus + minus)
		value += delta
		values[i] = value
	}
	return stream.reaches(at)
}
