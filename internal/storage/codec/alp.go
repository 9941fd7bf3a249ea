package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	alpBlock   = 1024 // values
	alpDecimal = 0x01
	alpSplit   = 0x11
)

// decodeALP decodes floats that are stored as scaled integers, or else split into a frequent
// left part and a right part (ClickHouse's RD):
//
//	u8 variant, u8 width (4 or 8), u16 1024
//	for split floats: u8 bits of the left part, u8 m, and a dictionary of m left parts in u16
//	blocks of 1024 values, the last one shorter
func decodeALP(dst, payload []byte) bool {
	if len(payload) < 4 || binary.LittleEndian.Uint16(payload[2:]) != alpBlock {
		return false
	}
	variant, width, body := payload[0], int(payload[1]), cursor{rest: payload[4:]}
	if width != 4 && width != 8 || len(dst)%width != 0 || variant != alpDecimal && variant != alpSplit {
		return false
	}
	var split alpSplitter
	if variant == alpSplit && !split.open(&body, width) {
		return false
	}
	for len(dst) > 0 {
		block := dst[:min(len(dst), alpBlock*width)]
		dst = dst[len(block):]
		var ok bool
		switch {
		case variant == alpDecimal:
			ok = alpDecimalBlock(block, &body, width)
		case width == 4:
			ok = alpSplitBlock[uint32](block, &body, &split)
		default:
			ok = alpSplitBlock[uint64](block, &body, &split)
		}
		if !ok || body.short {
			return false
		}
	}
	return len(body.rest) == 0
}

// A cursor reads fields, and notes if they were not all there.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	field := c.rest[:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) number(size int) uint64 { return shortWord(c.take(size)) }

// alpDecimalBlock decodes
//
//	u8 e; if it is 255, the values as they are and nothing else
//	u8 f, u16 count of exceptions, u8 k, i64 base
//	1024 numbers of k bits, packed in words of 64
//	the exceptions
//
// A value is (base + number) * 10^f * (1 / 10^e), with every step rounded to the float's width.
func alpDecimalBlock(block []byte, body *cursor, width int) bool {
	e := int(body.number(1))
	if e == 255 {
		copy(block, body.take(len(block)))
		return true
	}
	f, exceptions, k, base := int(body.number(1)), int(body.number(2)), int(body.number(1)), body.number(8)
	var numbers [alpBlock]uint64
	if max(e, f) > 18 || !unpack(&numbers, body, k) {
		return false
	}
	if width == 4 {
		values, up, down := wordsOf[uint32](block), float32(math.Pow10(f)), 1/float32(math.Pow10(e))
		for i, number := range numbers[:len(values)] {
			values[i] = math.Float32bits(float32(float32(int64(base+number))*up) * down)
		}
	} else {
		values, up, down := wordsOf[uint64](block), math.Pow10(f), 1/math.Pow10(e)
		for i, number := range numbers[:len(values)] {
			values[i] = math.Float64bits(float64(float64(int64(base+number))*up) * down)
		}
	}
	return alpExceptions(block, body, exceptions, width)
}

// An alpSplitter joins the two parts of floats.
type alpSplitter struct {
	rightBits, indexBits int
	lefts                [256]uint64 // shifted into place
}

func (s *alpSplitter) open(body *cursor, width int) bool {
	leftBits, entries := int(body.number(1)), int(body.number(1))
	if leftBits > 16 || entries == 0 {
		return false
	}
	s.rightBits, s.indexBits = 8*width-leftBits, bits.Len(uint(entries-1))
	for i := range entries {
		s.lefts[i] = body.number(2) << s.rightBits
	}
	return !body.short
}

// alpSplitBlock decodes
//
//	u16 count of exceptions; if it is 65535, the values as they are and nothing else
//	1024 indexes into the dictionary, packed in words of 16
//	1024 right parts, packed in words of the float's width
//	the exceptions
func alpSplitBlock[W uint32 | uint64](block []byte, body *cursor, s *alpSplitter) bool {
	exceptions := int(body.number(2))
	if exceptions == 65535 {
		copy(block, body.take(len(block)))
		return true
	}
	var indexes [alpBlock]uint16
	var rights [alpBlock]W
	if !unpack(&indexes, body, s.indexBits) || !unpack(&rights, body, s.rightBits) {
		return false
	}
	values := wordsOf[W](block)
	for i, right := range rights[:len(values)] {
		values[i] = W(s.lefts[uint8(indexes[i])]) | right
	}
	return alpExceptions(block, body, exceptions, widthOf[W]())
}

// alpExceptions applies exceptions: each is a u16 index and the value that belongs there.
func alpExceptions(block []byte, body *cursor, count, width int) bool {
	for list := body.take(count * (2 + width)); len(list) > 0; list = list[2+width:] {
		at := int(binary.LittleEndian.Uint16(list)) * width
		if at >= len(block) {
			return false
		}
		copy(block[at:], list[2:2+width])
	}
	return true
}

// unpack reads 1024 numbers of k bits into zeroed memory. The words are dealt in turn to as many
// lanes as make 1024 bits. Each lane is a stream of fields, low bits first, and the numbers
// are the first field of every lane, then the second, and so on.
func unpack[W uint16 | uint32 | uint64](numbers *[alpBlock]W, body *cursor, k int) bool {
	wordBits := 8 * widthOf[W]()
	words := wordsOf[W](body.take(alpBlock / 8 * k))
	if k > wordBits || body.short {
		return false
	}
	lanes, mask, last := alpBlock/wordBits, W(1)<<k-1, uint(wordBits-1)
	for field := 0; field < wordBits && k > 0; field++ {
		row, shift := field*k/wordBits, uint(field*k)&last
		out, low := numbers[field*lanes:][:lanes], words[row*lanes:][:lanes]
		if int(shift)+k <= wordBits {
			for i := 0; i+3 < len(out); i += 4 {
				out[i], out[i+1] = low[i]>>shift&mask, low[i+1]>>shift&mask
				out[i+2], out[i+3] = low[i+2]>>shift&mask, low[i+3]>>shift&mask
			}
			continue
		}
		high, rest := words[(row+1)*lanes:][:lanes], -shift&last
		for i := range out {
			out[i] = (low[i]>>shift | high[i]<<rest) & mask
		}
	}
	return true
}
