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
	w := widthOf[W]()
	for i := 0; i+w <= len(src); i += w {
		sum += load[W](src[i : i+w])
		store(dst[i:i+w], sum)
	}
}
