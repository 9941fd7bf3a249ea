package codec

import "math/bits"

// decodeGCD decodes the common start (see openWords), a divisor, and one quotient for each
// value. The values, of up to 32 bytes, are the products.
func decodeGCD(dst, payload []byte) bool {
	width, dst, body := openWords(dst, payload)
	if len(body) != width+len(dst) {
		return false
	}
	switch width {
	case 1:
		multiply[uint8](dst, body)
	case 2:
		multiply[uint16](dst, body)
	case 4:
		multiply[uint32](dst, body)
	case 8:
		multiply[uint64](dst, body)
	case 16, 32:
		multiplyWide(wordsOf[uint64](dst), wordsOf[uint64](body[:width]), wordsOf[uint64](body[width:]))
	default:
		return false
	}
	return true
}

func multiply[W word](dst, body []byte) {
	divisor, quotients := wordsOf[W](body)[0], wordsOf[W](body)[1:]
	if divisor == 1 {
		copy(wordsOf[W](dst), quotients)
		return
	}
	values := wordsOf[W](dst)[:len(quotients)]
	for i, quotient := range quotients {
		values[i] = quotient * divisor
	}
}

// multiplyWide multiplies values of as many 64-bit limbs as the divisor has.
func multiplyWide(values, divisor, quotients []uint64) {
	clear(values)
	for n := len(divisor); len(values) > 0; values, quotients = values[n:], quotients[n:] {
		for i, d := range divisor {
			for j, carry := i, uint64(0); j < n && d != 0; j++ {
				hi, lo := bits.Mul64(d, quotients[j-i])
				lo, c1 := bits.Add64(lo, carry, 0)
				lo, c2 := bits.Add64(lo, values[j], 0)
				values[j], carry = lo, hi+c1+c2
			}
		}
	}
}
