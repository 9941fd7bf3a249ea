package wide

import "math/bits"

// And returns x & y.
func And[T Integer](x, y T) T {
	for i := range len(x) {
		x[i] &= y[i]
	}
	return x
}

// Or returns x | y.
func Or[T Integer](x, y T) T {
	for i := range len(x) {
		x[i] |= y[i]
	}
	return x
}

// Xor returns x ^ y.
func Xor[T Integer](x, y T) T {
	for i := range len(x) {
		x[i] ^= y[i]
	}
	return x
}

// Not returns ^x.
func Not[T Integer](x T) T {
	for i := range len(x) {
		x[i] = ^x[i]
	}
	return x
}

// BitLen returns how many bits x needs when it is read as unsigned.
func BitLen[T Integer](x T) int {
	for i := len(x) - 1; i >= 0; i-- {
		if x[i] != 0 {
			return 64*i + bits.Len64(x[i])
		}
	}
	return 0
}

// ShiftLeft returns x << n.
func ShiftLeft[T Integer](x T, n uint) (shifted T) {
	words, rest := int(n/64), n%64
	for i := words; i < len(x); i++ {
		if shifted[i] = x[i-words] << rest; i > words {
			shifted[i] |= x[i-words-1] >> (64 - rest)
		}
	}
	return shifted
}

// ShiftRight returns x >> n, which keeps the sign of a signed x.
func ShiftRight[T Integer](x T, n uint) T {
	if IsNegative(x) {
		return Not(shiftRightUnsigned(Not(x), n))
	}
	return shiftRightUnsigned(x, n)
}

func shiftRightUnsigned[T Integer](x T, n uint) (shifted T) {
	words, rest := int(n/64), n%64
	for i := words; i < len(x); i++ {
		if shifted[i-words] = x[i] >> rest; i+1 < len(x) {
			shifted[i-words] |= x[i+1] << (64 - rest)
		}
	}
	return shifted
}
