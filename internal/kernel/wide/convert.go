package wide

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// IsSigned reports whether T is Int128 or Int256.
func IsSigned[T Integer]() bool {
	var zero T
	switch any(zero).(type) {
	case Int128, Int256:
		return true
	}
	return false
}

// IsNegative reports whether x is below zero.
func IsNegative[T Integer](x T) bool { return int64(x[len(x)-1]) < 0 && IsSigned[T]() }

// FromUint64 widens x. The way back is the lowest word.
func FromUint64[T Integer](x uint64) (result T) {
	result[0] = x
	return result
}

// FromInt64 widens x. A negative one wraps around if T is unsigned.
func FromInt64[T Integer](x int64) (result T) {
	result[0] = uint64(x)
	for i := 1; i < len(result); i++ {
		result[i] = uint64(x >> 63)
	}
	return result
}

// ToInt64 returns the low 64 bits of x, and whether they are its whole value.
func ToInt64[T Integer](x T) (int64, bool) {
	low := int64(x[0])
	return low, FromInt64[T](low) == x && (low >= 0 || IsSigned[T]())
}

// ToUint64 returns the low 64 bits of x, and whether they are its whole value.
func ToUint64[T Integer](x T) (uint64, bool) { return x[0], FromUint64[T](x[0]) == x }

// Convert changes the width or sign of x as Go does for its own integers.
func Convert[R, T Integer](x T) (result R) {
	var fill uint64
	if IsNegative(x) {
		fill = math.MaxUint64
	}
	for i := range len(result) {
		if result[i] = fill; i < len(x) {
			result[i] = x[i]
		}
	}
	return result
}

func negateIf[T Integer](negative bool, x T) T {
	if negative {
		var borrow uint64
		for i := range len(x) {
			x[i], borrow = bits.Sub64(0, x[i], borrow)
		}
	}
	return x
}

// ToBig returns the value of x.
func ToBig[T Integer](x T) *big.Int {
	negative := IsNegative(x)
	x = negateIf(negative, x)
	var data [32]byte
	for i := range len(x) {
		binary.BigEndian.PutUint64(data[24-8*i:], x[i])
	}
	result := new(big.Int).SetBytes(data[:])
	if negative {
		result.Neg(result)
	}
	return result
}

// FromBig returns x, wrapped around if T is too narrow, and whether it fits.
func FromBig[T Integer](x *big.Int) (result T, fits bool) {
	data := x.FillBytes(make([]byte, max(32, (x.BitLen()+7)/8)))
	for i := range len(result) {
		result[i] = binary.BigEndian.Uint64(data[len(data)-8-8*i:])
	}
	result = negateIf(x.Sign() < 0, result)
	return result, x.BitLen() <= 64*len(result) && IsNegative(result) == (x.Sign() < 0)
}

// ToFloat64 returns the float nearest to x.
func ToFloat64[T Integer](x T) float64 {
	negative := IsNegative(x)
	x = negateIf(negative, x)
	top := len(x) - 1
	for top > 0 && x[top] == 0 {
		top--
	}
	result := float64(x[top])
	if top > 0 {
		shift := bits.LeadingZeros64(x[top])
		head, rest := x[top]<<shift|x[top-1]>>(64-shift), x[top-1]<<shift
		for i := range top - 1 {
			rest |= x[i]
		}
		result = math.Ldexp(float64(head|min(rest, 1)), 64*top-shift) // the lowest bit breaks a false tie
	}
	if negative {
		return -result
	}
	return result
}

// FromFloat64 returns the whole part of x, wrapped around if T is too narrow. It gives 0 for NaN and infinities.
func FromFloat64[T Integer](x float64) (result T) {
	size := math.Abs(x)
	if size < 1<<63 {
		return FromInt64[T](int64(x))
	}
	if !(size <= math.MaxFloat64) {
		return result
	}
	fraction, exponent := math.Frexp(size)
	mantissa, word, shift := uint64(math.Ldexp(fraction, 64)), (exponent-64)/64, (exponent-64)%64
	if word < len(result) {
		result[word] = mantissa << shift
	}
	if word+1 < len(result) {
		result[word+1] = mantissa >> (64 - shift)
	}
	return negateIf(x < 0, result)
}

// Append appends x in decimal.
func Append[T Integer](dst []byte, x T) []byte {
	if IsNegative(x) {
		dst, x = append(dst, '-'), negateIf(true, x)
	}
	const chunk, chunkDigits = 1e19, 19
	var digits [5 * chunkDigits]byte
	start := len(digits)
	for x != FromUint64[T](x[0]) {
		var rest uint64
		for i := len(x) - 1; i >= 0; i-- {
			x[i], rest = bits.Div64(rest, x[i], chunk)
		}
		for range chunkDigits {
			start--
			digits[start], rest = '0'+byte(rest%10), rest/10
		}
	}
	return append(strconv.AppendUint(dst, x[0], 10), digits[start:]...)
}

// PushDigit returns 10x + digit, wrapped around, and whether that went past T's unsigned range.
func PushDigit[T Integer](x T, digit uint64) (result T, overflow bool) {
	carry := digit
	for i := range len(x) {
		high, low := bits.Mul64(x[i], 10)
		result[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	return result, carry != 0
}
