package codec

import (
	"encoding/binary"
	"math/bits"
)

// t64Types gives the width for each of ClickHouse's type numbers, negated if the type is signed.
// Enums count as unsigned.
var t64Types = [128]int8{
	1: 1, 17: 1, 6: -1,
	2: 2, 13: 2, 18: 2, 7: -2,
	3: 4, 14: 4, 21: 4, 8: -4, 19: -4, 22: -4, 23: -4,
	4: 8, 9: -8, 15: -8, 20: -8, 24: -8,
}

// A t64Layout says how the groups of one payload hold their values.
type t64Layout struct {
	bits       int    // stored for each value
	byteRows   int    // how many bytes of those are in rows and not in planes
	flip, base uint64 // a value is its stored bits XOR flip, plus base
}

// decodeT64 decodes integers of which only the bits that vary are stored:
//
//	u8   type number, with the top bit set for the 'bit' variant
//	     the decoded size modulo the width in bytes, which go unchanged to the front
//	     the least and the greatest value in 8 bytes each, if there are values
//	     groups of 64 values, the last one padded, in 8k bytes each
//
// The k low bits are those in which the two values differ, and the others come from the least.
// If they differ in sign, k bits hold any value between them, sign included.
//
// A group has k/8 rows of 64 bytes, one byte of each value, lowest first. The bits left over,
// or all in the 'bit' variant, follow as planes: a u64 with one bit of each value.
func decodeT64(dst, payload []byte) bool {
	if len(payload) == 0 || t64Types[payload[0]&127] == 0 {
		return false
	}
	kind := int(t64Types[payload[0]&127])
	width := max(kind, -kind)
	odd := len(dst) % width
	if len(payload) < 1+odd {
		return false
	}
	copy(dst, payload[1:1+odd])
	dst, body := dst[odd:], payload[1+odd:]
	if len(dst) == 0 || len(body) < 16 {
		return len(dst) == 0
	}

	least, greatest := binary.LittleEndian.Uint64(body), binary.LittleEndian.Uint64(body[8:])
	layout := t64Layout{bits: bits.Len64(least ^ greatest)}
	layout.base = least >> layout.bits << layout.bits
	if kind < 0 && int64(least) < 0 && int64(greatest) >= 0 {
		layout.bits = 1 + bits.Len64(max(greatest, ^least))
		layout.flip = 1 << (layout.bits - 1)
		layout.base = -layout.flip
	}
	if payload[0] < 128 {
		layout.byteRows = layout.bits / 8
	}
	groups := body[16:]
	if layout.bits > 8*width || len(groups) != (len(dst)/width+63)/64*8*layout.bits {
		return false
	}
	switch width {
	case 1:
		t64Groups(dst, groups, layout)
	case 2:
		t64Groups(wordsOf[uint16](dst), groups, layout)
	case 4:
		t64Groups(wordsOf[uint32](dst), groups, layout)
	default:
		t64Groups(wordsOf[uint64](dst), groups, layout)
	}
	return true
}

func t64Groups[W word](values []W, groups []byte, layout t64Layout) {
	var rows [8][64]byte
	used, flip, base := (layout.bits+7)/8, W(layout.flip), W(layout.base)
	for ; len(values) > 0; groups = groups[8*layout.bits:] {
		for r := range used {
			if rows[r] = [64]byte{}; r < layout.byteRows {
				rows[r] = [64]byte(groups[64*r:])
			} else {
				copy(rows[r][:], groups[64*r:8*layout.bits])
				planesToRow((*[8]uint64)(wordsOf[uint64](rows[r][:])))
			}
		}
		group := values[:min(64, len(values))]
		values = values[len(group):]
		switch {
		case used <= 1:
			for i := range group {
				group[i] = W(rows[0][i&63]) ^ flip + base
			}
		case used <= 2:
			for i := range group {
				group[i] = W(uint16(rows[0][i&63])|uint16(rows[1][i&63])<<8) ^ flip + base
			}
		case used <= 4:
			for i := range group {
				group[i] = W(column((*[4][64]byte)(rows[:4]), i)) ^ flip + base
			}
		default:
			for i := range group {
				group[i] = W(column((*[4][64]byte)(rows[:4]), i)|column((*[4][64]byte)(rows[4:]), i)<<32) ^ flip + base
			}
		}
	}
}

// column joins byte i of four rows.
func column(rows *[4][64]byte, i int) uint64 {
	i &= 63
	return uint64(rows[0][i]) | uint64(rows[1][i])<<8 | uint64(rows[2][i])<<16 | uint64(rows[3][i])<<24
}

// planesToRow turns eight planes into 64 bytes, of which byte j has bit j of each plane.
func planesToRow(p *[8]uint64) {
	a, b, c, d, e, f, g, h := p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]

	// Transpose the bits within each byte across the eight words,
	a, e = exchange(a, e, 4)
	b, f = exchange(b, f, 4)
	c, g = exchange(c, g, 4)
	d, h = exchange(d, h, 4)
	a, c = exchange(a, c, 2)
	b, d = exchange(b, d, 2)
	e, g = exchange(e, g, 2)
	f, h = exchange(f, h, 2)
	a, b = exchange(a, b, 1)
	c, d = exchange(c, d, 1)
	e, f = exchange(e, f, 1)
	g, h = exchange(g, h, 1)

	// and then the bytes themselves.
	a, e = exchange(a, e, 32)
	b, f = exchange(b, f, 32)
	c, g = exchange(c, g, 32)
	d, h = exchange(d, h, 32)
	a, c = exchange(a, c, 16)
	b, d = exchange(b, d, 16)
	e, g = exchange(e, g, 16)
	f, h = exchange(f, h, 16)
	a, b = exchange(a, b, 8)
	c, d = exchange(c, d, 8)
	e, f = exchange(e, f, 8)
	g, h = exchange(g, h, 8)

	p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = a, b, c, d, e, f, g, h
}

// exchange swaps the odd fields of a with the even fields of b. Inlined, its mask is a constant.
func exchange(a, b uint64, fieldBits uint) (uint64, uint64) {
	even := ^uint64(0) / (1<<fieldBits + 1)
	differ := (a>>fieldBits ^ b) & even
	return a ^ differ<<fieldBits, b ^ differ
}
