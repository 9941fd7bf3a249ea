package textual

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return b|0x20-'a' < 26 }

// IsAlphanumeric reports whether b is an ASCII letter or digit.
func IsAlphanumeric(b byte) bool { return IsLetter(b) || IsDigit(b) }

// IsSpace reports whether b is ASCII white space.
func IsSpace(b byte) bool { return b == ' ' || b-'\t' < 5 }

const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// continuations returns the high bit of each byte of a word that continues a UTF-8 sequence.
func continuations(word uint64) uint64 { return word &^ (word << 1) & highBits }

// CountCharacters counts the bytes that do not continue a UTF-8 sequence.
func CountCharacters(s []byte) int {
	n := len(s)
	for ; len(s) >= 8; s = s[8:] {
		n -= bits.OnesCount64(continuations(binary.LittleEndian.Uint64(s)))
	}
	if cap(s) >= 8 {
		return n - bits.OnesCount64(continuations(binary.LittleEndian.Uint64(s[:8]))&(1<<(8*len(s))-1))
	}
	for _, b := range s {
		n -= int(Flag(!utf8.RuneStart(b)))
	}
	return n
}

// SkipCharacters returns the position after the first n characters, as CountCharacters counts them.
func SkipCharacters(s []byte, n int) int {
	for at, b := range s {
		if n -= int(Flag(utf8.RuneStart(b))); n < 0 {
			return at
		}
	}
	return len(s)
}

// sequenceLengths has the bytes of a UTF-8 sequence by the top five bits of its first, and 1 where that starts none.
var sequenceLengths = [32]uint8{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 1}

// SequenceLength returns how many bytes a lead byte promises.
func SequenceLength(lead byte) int { return int(sequenceLengths[lead>>3]) }

// SkipSequences is SkipCharacters for the functions that trust each lead byte on the length of
// its sequence. The two differ only on invalid UTF-8.
func SkipSequences(s []byte, n int) (at int) {
	// While lead bytes are followed as they promise, a word at a time.
	for n > 0 && at+8 <= len(s) {
		word := binary.LittleEndian.Uint64(s[at:])
		two := word & (word << 1) & highBits // the leads of at least so many bytes
		three := two & (word << 2)
		four := three & (word << 3)
		if two<<8|three<<16|four<<24 != continuations(word) || four&(word<<4) != 0 {
			break
		}
		starts := continuations(word) ^ highBits
		upTo := (starts >> 7) * ones // in each byte, the starts up to it
		count := int(upTo >> 56)
		if count > n {
			return at + bits.TrailingZeros64((upTo+uint64(127-n)*ones)&highBits)/8
		}
		n, at = n-count+1, at+7-bits.LeadingZeros64(starts)/8 // the last sequence may go on in the next word
	}
	for ; n > 0 && at < len(s); n-- {
		at += SequenceLength(s[at])
	}
	return min(at, len(s))
}

// Fields returns what adds to elems the longest runs of bytes in s that belong.
func Fields(belongs func(byte) bool) func(elems *vector.Strings, s []byte) {
	var inField [256]uint8
	for b := range inField {
		inField[b] = Flag(belongs(byte(b)))
	}
	return func(elems *vector.Strings, s []byte) {
		start, inside := 0, uint64(0)
		// A bit for each byte shows where fields start and end, without a branch on any byte.
		for base := 0; base < len(s); base += 64 {
			chunk, members := s[base:min(base+64, len(s))], uint64(0)
			for i, b := range chunk {
				members |= uint64(inField[b]) << (i & 63)
			}
			for edges := members ^ (members<<1 | inside); edges != 0; edges &= edges - 1 {
				at := base + bits.TrailingZeros64(edges)
				if inside ^= 1; inside == 1 {
					start = at
				} else {
					elems.Add(s[start:at])
				}
			}
		}
		if inside == 1 {
			elems.Add(s[start:])
		}
	}
}

// Compiled keeps what was made of the latest text, for an argument that seldom changes between rows.
type Compiled[T any] struct {
	Compile func(text string) (T, error)

	text  string
	value T
	valid bool
}

// Of returns what Compile makes of text.
func (c *Compiled[T]) Of(text []byte) (_ T, err error) {
	if !c.valid || c.text != string(text) {
		c.text = string(text)
		c.value, err = c.Compile(c.text)
		c.valid = err == nil
	}
	return c.value, err
}

// Prepare compiles argument i now if it is a constant. Each batch works on a copy of the result.
func Prepare[T any](b *function.Binding, i int, compile func(text string) (T, error)) (compiled Compiled[T], err error) {
	compiled.Compile = compile
	if b.Args[i].Const != nil {
		_, err = compiled.Of([]byte(b.ConstString(i)))
	}
	return compiled, err
}
