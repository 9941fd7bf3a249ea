package pattern

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Case says which letters a search takes as equal.
type Case uint8

// The cases.
const (
	ExactCase Case = iota
	ASCIICase
	UnicodeCase
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// Lower returns the column with the letters that c covers in lower case. Every byte keeps its
// position, so the few letters whose lower case has another length stay as they are.
func (c Case) Lower(a *vector.Arena, column *vector.Strings) *vector.Strings {
	if c == ExactCase {
		return column
	}
	lowered := &vector.Strings{Offsets: column.Offsets, Data: vector.Alloc[byte](a, len(column.Data))}
	if ascii := SwapCase(lowered.Data, column.Data, 'A'); !ascii && c == UnicodeCase {
		changes := pairChanges()
		for row := range lowered.Len() {
			if !changes.apply(lowered.At(row)) {
				lowerBeyondASCII(lowered.At(row))
			}
		}
	}
	return lowered
}

// A pairTable has, for each two bytes, the bits of them that lower case flips, or else longLetter.
type pairTable [1 << 16]uint16

// longLetter marks the start of some upper-case letter of three or four bytes. No second byte has this bit flipped.
const longLetter = 0x8000

var pairChanges = sync.OnceValue(func() *pairTable {
	table := new(pairTable)
	for _, letters := range unicode.CaseRanges {
		for r := max(rune(letters.Lo), utf8.RuneSelf); r <= rune(letters.Hi); r++ {
			upper, lower := utf8.AppendRune(nil, r), utf8.AppendRune(nil, unicode.ToLower(r))
			switch pair := binary.LittleEndian.Uint16(upper); {
			case len(upper) != len(lower) || bytes.Equal(upper, lower):
			case len(upper) == 2:
				table[pair] = pair ^ binary.LittleEndian.Uint16(lower)
			default:
				table[pair] = longLetter
			}
		}
	}
	return table
})

// apply lowers the letters of two bytes, without a branch on any. It reports whether there can be no longer ones.
func (t *pairTable) apply(s []byte) bool {
	if len(s) == 0 {
		return true
	}
	var seen uint16
	var carried byte
	first := s[0]
	for at := 1; at < len(s); at++ {
		second := s[at]
		change := t[uint16(first)|uint16(second)<<8]
		s[at-1] = first ^ byte(change) ^ carried
		first, carried, seen = second, byte(change&^longLetter>>8), seen|change
	}
	s[len(s)-1] ^= carried
	return seen&longLetter == 0
}

func lowerBeyondASCII(s []byte) {
	for at := range s {
		if s[at] >= 0xc0 {
			r, size := utf8.DecodeRune(s[at:])
			if lower := unicode.ToLower(r); utf8.RuneLen(lower) == size {
				utf8.EncodeRune(s[at:], lower)
			}
		}
	}
}

// SwapCase copies src to dst, giving the other case to the 26 letters from first on, which
// is 'a' or 'A'. It reports whether src is all ASCII.
func SwapCase(dst, src []byte, first byte) (ascii bool) {
	// Adding these sets a byte's high bit from the first letter on, and past the last.
	from, past := uint64(0x80-first)*eachByte, uint64(0x80-first-26)*eachByte
	var seen uint64
	at := 0
	for dst = dst[:len(src)]; at+8 <= len(src); at += 8 {
		word := binary.LittleEndian.Uint64(src[at : at+8])
		low := word &^ highBits
		letters := (low + from) &^ (low + past) &^ word & highBits
		binary.LittleEndian.PutUint64(dst[at:at+8], word^letters>>2)
		seen |= word
	}
	for ; at < len(src); at++ {
		if dst[at] = src[at]; src[at]-first < 26 {
			dst[at] ^= 'a' - 'A'
		}
		seen |= uint64(src[at])
	}
	return seen&highBits == 0
}

// spellings returns, for each byte of a text in lower case, the bytes that UnicodeCase may have lowered to it.
func spellings(text []byte) []simd.ByteSet {
	sets := make([]simd.ByteSet, 0, len(text))
	for len(text) > 0 {
		lower, size := utf8.DecodeRune(text)
		variants := [][]byte{text[:size]}
		for r := unicode.SimpleFold(lower); r != lower; r = unicode.SimpleFold(r) {
			if utf8.RuneLen(r) == size {
				variants = append(variants, utf8.AppendRune(nil, r))
			}
		}
		invalid := lower == utf8.RuneError && size == 1 // it may be a piece of any letter
		for i := range size {
			sets = append(sets, simd.NewByteSet(func(b byte) bool {
				return invalid || slices.ContainsFunc(variants, func(variant []byte) bool { return variant[i] == b })
			}))
		}
		text = text[size:]
	}
	return sets
}
