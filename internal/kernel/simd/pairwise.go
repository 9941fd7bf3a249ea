package simd

// An Operation makes one number of two.
type Operation uint8

// The operations. Integers wrap around. Only floats can be divided, and only integers have bits.
const (
	Add Operation = iota
	Subtract
	Multiply
	Divide
	BitAnd
	BitOr
	BitXor
)

// Pairwise sets each dst[i] to x[i] op y[i]. An operand of a single value stands for all rows.
func Pairwise[T uint64 | float64](dst, x, y []T, op Operation) {
	done := pairwiseVector(dst, x, y, op)
	xMask, yMask := -int(bit(len(x) > 1)), -int(bit(len(y) > 1))
	switch op {
	case Add:
		for i := done; i < len(dst); i++ {
			dst[i] = x[i&xMask] + y[i&yMask]
		}
	case Subtract:
		for i := done; i < len(dst); i++ {
			dst[i] = x[i&xMask] - y[i&yMask]
		}
	case Multiply:
		for i := done; i < len(dst); i++ {
			dst[i] = x[i&xMask] * y[i&yMask]
		}
	case Divide:
		for i := done; i < len(dst); i++ {
			dst[i] = x[i&xMask] / y[i&yMask]
		}
	case BitAnd:
		for i := done; i < len(dst); i++ {
			dst[i] = T(uint64(x[i&xMask]) & uint64(y[i&yMask]))
		}
	case BitOr:
		for i := done; i < len(dst); i++ {
			dst[i] = T(uint64(x[i&xMask]) | uint64(y[i&yMask]))
		}
	case BitXor:
		for i := done; i < len(dst); i++ {
			dst[i] = T(uint64(x[i&xMask]) ^ uint64(y[i&yMask]))
		}
	}
}
