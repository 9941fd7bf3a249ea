package simd

// Compress copies those of some values, of width bytes each, that are true in a mask to the start of dst,
// which has room for them and Slack more. It reports false where the caller had better gather them.
func Compress(dst, values []byte, width int, mask []uint8) bool {
	read, written, ok := compressVector(dst[:cap(dst)], values[:len(mask)*width], width, mask)
	for i := read; ok && i < len(mask); i++ {
		if mask[i] != 0 {
			written += copy(dst[written:cap(dst)], values[i*width:][:width])
		}
	}
	return ok
}
