//go:build !purego

package simd

import "unsafe"

// A pairKernel takes a multiple of 4 values, and touches nothing past them. An operand's step is 32 bytes, or 0 if it is a single value.
type pairKernel func(dst, x, y *byte, n, xStep, yStep int)

var (
	wordKernels  = [...]pairKernel{Add: addWords, Subtract: subtractWords, Multiply: multiplyWords, BitAnd: andWords, BitOr: orWords, BitXor: xorWords}
	floatKernels = [len(wordKernels)]pairKernel{Add: addFloats, Subtract: subtractFloats, Multiply: multiplyFloats, Divide: divideFloats}
)

func pairwiseVector[T uint64 | float64](dst, x, y []T, op Operation) (done int) {
	kernel := floatKernels[op]
	if isInteger[T]() {
		kernel = wordKernels[op]
	}
	if done = whole(len(dst), 4); done == 0 || isInteger[T]() && op == Multiply && level < AVX512 {
		return 0
	}
	step := func(operand []T) int {
		if len(operand) == 1 {
			return 0
		}
		_ = operand[done-1]
		return 32
	}
	kernel(&bytesOf(dst)[0], &bytesOf(x)[0], &bytesOf(y)[0], done, step(x), step(y))
	return done
}

func addWords(dst, x, y *byte, n, xStep, yStep int)
func multiplyWords(dst, x, y *byte, n, xStep, yStep int)
func andWords(dst, x, y *byte, n, xStep, yStep int)
func orWords(dst, x, y *byte, n, xStep, yStep int)
func xorWords(dst, x, y *byte, n, xStep, yStep int)
func addFloats(dst, x, y *byte, n, xStep, yStep int)
func subtractFloats(dst, x, y *byte, n, xStep, yStep int)
func multiplyFloats(dst, x, y *byte, n, xStep, yStep int)
func divideFloats(dst, x, y *byte, n, xStep, yStep int)

//go:noescape
func subtractWords(dst, x, y *byte, n, xStep, yStep int)

// lengthsVector gives the lengths of the first strings of a vector.
func lengthsVector(lengths []uint64, offsets []int) (done int) {
	if done = whole(len(lengths), 4); done > 0 {
		_ = offsets[done]
		subtractWords(&bytesOf(lengths)[0], (*byte)(unsafe.Pointer(&offsets[1])), (*byte)(unsafe.Pointer(&offsets[0])), done, 32, 32)
	}
	return done
}
