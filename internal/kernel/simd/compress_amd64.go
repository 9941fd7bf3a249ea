//go:build !purego

package simd

func compressVector(dst, values []byte, width int, mask []uint8) (rowsRead, bytesWritten int, ok bool) {
	if rowsRead = len(mask) &^ 15; rowsRead == 0 || level < AVX512 || width > 8 {
		return 0, 0, false
	}
	limit := len(dst) - Slack
	switch width {
	case 1:
		bytesWritten = compress8(&dst[0], &values[0], &mask[0], rowsRead, limit)
	case 2:
		bytesWritten = compress16(&dst[0], &values[0], &mask[0], rowsRead, limit)
	case 4:
		bytesWritten = compress32(&dst[0], &values[0], &mask[0], rowsRead, limit)
	default:
		bytesWritten = compress64(&dst[0], &values[0], &mask[0], rowsRead, limit)
	}
	return rowsRead, bytesWritten, bytesWritten <= limit
}

// These take a multiple of 16 values, and return the bytes that they kept. They write up to Slack bytes
// past those, and stop once they have kept more than limit.

//go:noescape
func compress8(dst, values *byte, mask *uint8, n, limit int) int

//go:noescape
func compress16(dst, values *byte, mask *uint8, n, limit int) int

//go:noescape
func compress32(dst, values *byte, mask *uint8, n, limit int) int

//go:noescape
func compress64(dst, values *byte, mask *uint8, n, limit int) int
