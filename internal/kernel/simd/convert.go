package simd

// Convert sets dst[i] to src[i], as Go converts it, for all of src.
func Convert[R, T Number](dst []R, src []T) {
	dst = dst[:len(src)]
	done := 0
	if from, to := laneOf[T](), laneOf[R](); isInteger[T]() && isInteger[R]() {
		done = resizeVector(bytesOf(dst), bytesOf(src), to.width, from)
	} else if isInteger[T]() && to.width == 8 {
		done = toFloatsVector(bytesOf(dst), bytesOf(src), from)
	}
	for i := done; i < len(src); i++ {
		dst[i] = R(src[i])
	}
}

func isInteger[T Number]() bool { return T(1)/2 == 0 }
