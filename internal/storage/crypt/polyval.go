package crypt

import "encoding/binary"

// An element is a polynomial over GF(2), modulo x^128 + x^127 + x^126 + x^121 + 1. Bit i stands for x^i.
type element struct{ low, high uint64 }

func elementOf(b []byte) element {
	return element{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

func (e element) plus(other element) element { return element{e.low ^ other.low, e.high ^ other.high} }

// overX divides by x, after adding the modulus to an odd e.
func (e element) overX() element {
	const modulusOverX = 0xe1 << 56
	return element{e.low>>1 | e.high<<63, e.high>>1 ^ -(e.low&1)&modulusOverX}
}

// A multiplier holds h * x^-128 times each value of each byte of an element. Looking these up does not
// take constant time, which a reader that holds both the key and the data can afford.
type multiplier [16][256]element

func (m *multiplier) fill(h element) {
	for i := 15; i >= 0; i-- {
		for bit := 128; bit > 0; bit /= 2 {
			h = h.overX()
			for higher := 0; higher < 256; higher += 2 * bit {
				m[i][higher+bit] = m[i][higher].plus(h)
			}
		}
	}
}

func (m *multiplier) times(e element) (product element) {
	for i := range 8 {
		product = product.plus(m[i][byte(e.low)].plus(m[8+i][byte(e.high)]))
		e = element{e.low >> 8, e.high >> 8}
	}
	return product
}

// polyval hashes a message, padded with zeros and followed by its length in bits.
func polyval(h element, message []byte) (sum [16]byte) {
	var m multiplier
	m.fill(h)
	length := element{high: 8 * uint64(len(message))}
	var state element
	for ; len(message) >= len(sum); message = message[len(sum):] {
		state = m.times(state.plus(elementOf(message)))
	}
	if copy(sum[:], message) > 0 {
		state = m.times(state.plus(elementOf(sum[:])))
	}
	state = m.times(state.plus(length))
	binary.LittleEndian.PutUint64(sum[:], state.low)
	binary.LittleEndian.PutUint64(sum[8:], state.high)
	return sum
}
