package codec

// decodeDelta decodes the common start (see openWords) and then one difference for each
// value. The values are their running sum from 0.
func decodeDelta(dst, payload []byte) bool {
	width, dst, body := openWords(dst, payload)
	if len(body) != len(dst) {
		return false
	}
	switch width {
	case 1:
		runningSum[uint8](dst, body)
	case 2:
		runningSum[uint16](dst, body)
	case 4:
		runningSum[uint32](dst, body)
	case 8:
		runningSum[uint64](dst, body)
	default:
		return false
	}
	return true
}

func runningSum[W word](dst, src []byte) {
	var sum W
	values, deltas := wordsOf[W](dst), wordsOf[W](src)
	for ; len(deltas) >= 4 && len(values) >= 4; values, deltas = values[4:], deltas[4:] {
		a := sum + deltas[0]
		b := a + deltas[1]
		c := b + deltas[2]
		sum = c + deltas[3]
		values[0], values[1], values[2], values[3] = a, b, c, sum
	}
	for i, delta := range deltas {
		sum += delta
		values[i] = sum
	}
}
