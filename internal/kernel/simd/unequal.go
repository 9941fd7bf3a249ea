package simd

// MarkUnequal sets mask[i] to 1 if, of the values of a width in data, value i+1 has other bytes than value i.
func MarkUnequal(mask []uint8, data []byte, width int) {
	done := markUnequalVector(mask, data[:(len(mask)+1)*width], width)
	switch mask, data = mask[done:], data[done*width:]; width {
	case 1:
		markUnequalWords(mask, data, 1)
	case 2:
		markUnequalWords(mask, valuesOf[uint16](data), 1)
	case 4:
		markUnequalWords(mask, valuesOf[uint32](data), 1)
	default:
		markUnequalWords(mask, valuesOf[uint64](data), width/8)
	}
}

func markUnequalWords[T Integer](mask []uint8, words []T, perValue int) {
	nonZero := func(word T) uint8 { return uint8((uint64(word) | -uint64(word)) >> 63) }
	if perValue == 1 {
		previous := words[0]
		for i, word := range words[1:][:len(mask)] {
			mask[i] |= nonZero(word ^ previous)
			previous = word
		}
		return
	}
	for k := range perValue {
		for i := range mask {
			mask[i] |= nonZero(words[i*perValue+k] ^ words[(i+1)*perValue+k])
		}
	}
}
