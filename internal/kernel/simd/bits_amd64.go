//go:build !purego

package simd

func lookUpBitsVector(mask []uint8, values []byte, width int, least uint64, size uint32, bitmap []uint32) (done int) {
	if done = len(mask) &^ 15; done == 0 || level < AVX512 || width < 4 {
		return 0
	}
	var few [fewWords]uint32
	switch copy(few[:], bitmap); {
	case width == 4 && len(bitmap) <= fewWords:
		lookUpFewBits32(&mask[0], &values[0], done, least, size, &few[0])
	case width == 4:
		lookUpBits32(&mask[0], &values[0], done, least, size, &bitmap[0])
	case len(bitmap) <= fewWords:
		lookUpFewBits64(&mask[0], &values[0], done, least, size, &few[0])
	default:
		lookUpBits64(&mask[0], &values[0], done, least, size, &bitmap[0])
	}
	return done
}

// fewWords of a bitmap fit in two registers.
const fewWords = 32

// These take a multiple of 16 values, and touch nothing past them. Those for few bits read fewWords.

//go:noescape
func lookUpBits32(mask *uint8, values *byte, n int, least uint64, size uint32, bitmap *uint32)

//go:noescape
func lookUpBits64(mask *uint8, values *byte, n int, least uint64, size uint32, bitmap *uint32)

//go:noescape
func lookUpFewBits32(mask *uint8, values *byte, n int, least uint64, size uint32, bitmap *uint32)

//go:noescape
func lookUpFewBits64(mask *uint8, values *byte, n int, least uint64, size uint32, bitmap *uint32)
