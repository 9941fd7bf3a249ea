package simd

// Widen sets dst[i] to src[i] for all of src, and returns the greatest value, or 0 if there is none.
func Widen[T uint8 | uint16](dst []uint32, src []T) (greatest T) {
	dst = dst[:len(src)]
	done := widenVector(dst, bytesOf(src), laneOf[T]().width)
	for i := done; i < len(src); i++ {
		dst[i] = uint32(src[i])
	}
	if len(src) > 0 {
		_, greatest = MinMax(src)
	}
	return greatest
}
