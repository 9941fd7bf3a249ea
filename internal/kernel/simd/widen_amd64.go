//go:build !purego

package simd

func widenVector(dst []uint32, src []byte, width int) (done int) {
	switch done = whole(len(dst), 32); {
	case done == 0:
	case width == 1:
		widen8(&dst[0], &src[0], done)
	default:
		widen16(&dst[0], &src[0], done)
	}
	return done
}

// These take a multiple of 32 values, and touch nothing past them.

//go:noescape
func widen8(dst *uint32, src *byte, n int)

//go:noescape
func widen16(dst *uint32, src *byte, n int)
