package wide

import "math/bits"

// Sign returns -1, 0 or 1 as x is below, equal to or above zero.
func Sign[T Integer](x T) int {
	var zero T
	switch {
	case IsNegative(x):
		return -1
	case x == zero:
		return 0
	}
	return 1
}

// Compare returns -1, 0 or 1 as x is below, equal to or above y.
func Compare[T Integer](x, y T) int {
	if IsNegative(x) != IsNegative(y) {
		if IsNegative(x) {
			return -1
		}
		return 1
	}
	return compareUnsigned(x, y)
}

func compareUnsigned[T Integer](x, y T) int {
	for i := len(x) - 1; i >= 0; i-- {
		if x[i] < y[i] {
			return -1
		} else if x[i] > y[i] {
			return 1
		}
	}
	return 0
}

// Add returns x + y, wrapping around.
func Add[T Integer](x, y T) T {
	var carry uint64
	for i := range len(x) {
		x[i], carry = bits.Add64(x[i], y[i], carry)
	}
	return x
}

// Sub returns x - y, wrapping around.
func Sub[T Integer](x, y T) T {
	var borrow uint64
	for i := range len(x) {
		x[i], borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return x
}

// Neg returns -x, wrapping around.
func Neg[T Integer](x T) T {
	var zero T
	return Sub(zero, x)
}

// Abs returns x without its sign. The least signed value stays, and is right if read as unsigned.
func Abs[T Integer](x T) T {
	if IsNegative(x) {
		return Neg(x)
	}
	return x
}

// Mul returns x * y, wrapping around.
func Mul[T Integer](x, y T) (product T) {
	for i := range len(x) {
		var carry uint64
		for j := 0; i+j < len(x); j++ {
			product[i+j], carry = mulAdd(x[i], y[j], product[i+j], carry)
		}
	}
	return product
}

// mulAdd returns x*y + a + b, which always fits two words.
func mulAdd(x, y, a, b uint64) (low, high uint64) {
	high, low = bits.Mul64(x, y)
	low, first := bits.Add64(low, a, 0)
	low, second := bits.Add64(low, b, 0)
	return low, high + first + second
}

// AddChecked returns x + y, wrapping around, and whether that is the true sum.
func AddChecked[T Integer](x, y T) (sum T, ok bool) {
	sum = Add(x, y)
	return sum, Compare(sum, x) < 0 == IsNegative(y)
}

// SubChecked returns x - y, wrapping around, and whether that is the true difference.
func SubChecked[T Integer](x, y T) (difference T, ok bool) {
	difference = Sub(x, y)
	return difference, Compare(difference, x) > 0 == IsNegative(y)
}

// MulChecked returns x * y, wrapping around, and whether that is the true product.
func MulChecked[T Integer](x, y T) (product T, ok bool) {
	negative := IsNegative(x) != IsNegative(y)
	x, y = Abs(x), Abs(y)
	product = Mul(x, y)
	switch length, width := BitLen(x)+BitLen(y), 64*len(x); length {
	case width + 1: // it has width or width+1 bits
		quotient, _ := divModUnsigned(product, x)
		ok = quotient == y
	default:
		ok = length <= width
	}
	if negative {
		product = Neg(product)
		return product, ok && Sign(product) <= 0
	}
	return product, ok && !IsNegative(product)
}

// Pow10 returns 10 to the power n, wrapping around.
func Pow10[T Integer](n int) T {
	var power, factor T
	for power[0] = 1; n > 0; n -= wordDigits {
		factor[0] = wordPowers[min(n, wordDigits)]
		power = Mul(power, factor)
	}
	return power
}

const wordDigits = 19

var wordPowers = [wordDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// DivMod returns x / y, rounded towards zero, and the remainder, which has the sign of x.
// Like Go's operators it panics if y is zero.
func DivMod[T Integer](x, y T) (quotient, remainder T) {
	quotient, remainder = divModUnsigned(Abs(x), Abs(y))
	if IsNegative(x) != IsNegative(y) {
		quotient = Neg(quotient)
	}
	if IsNegative(x) {
		remainder = Neg(remainder)
	}
	return quotient, remainder
}

func divModUnsigned[T Integer](x, y T) (quotient, remainder T) {
	length := BitLen(y)
	if length <= 64 {
		for i := len(x) - 1; i >= 0; i-- {
			quotient[i], remainder[0] = bits.Div64(remainder[0], x[i], y[0])
		}
		return quotient, remainder
	}
	// Dividing the leading bits by those of y, rounded up, never overestimates, and
	// yields about 31 bits of the quotient a step.
	leading := shiftRightUnsigned(y, uint(length-32))[0] + 1
	for compareUnsigned(x, y) >= 0 {
		shift := max(BitLen(x)-64, length-32)
		var part T
		part[0] = max(shiftRightUnsigned(x, uint(shift))[0]/leading, 1)
		part = ShiftLeft(part, uint(shift-(length-32)))
		quotient, x = Add(quotient, part), Sub(x, Mul(part, y))
	}
	return quotient, x
}
