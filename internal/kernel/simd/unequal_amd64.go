//go:build !purego

package simd

func markUnequalVector(mask []uint8, data []byte, width int) (done int) {
	if done = whole(len(mask), 64); done == 0 || level < AVX512 || width > 8 {
		return 0
	}
	switch width {
	case 1:
		unequal8(&mask[0], &data[0], done)
	case 2:
		unequal16(&mask[0], &data[0], done)
	case 4:
		unequal32(&mask[0], &data[0], done)
	default:
		unequal64(&mask[0], &data[0], done)
	}
	return done
}

// These take a multiple of 64 rows, and touch only one value past them.

//go:noescape
func unequal8(mask *uint8, data *byte, n int)

//go:noescape
func unequal16(mask *uint8, data *byte, n int)

//go:noescape
func unequal32(mask *uint8, data *byte, n int)

//go:noescape
func unequal64(mask *uint8, data *byte, n int)
