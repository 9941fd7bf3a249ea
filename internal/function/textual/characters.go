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

// CountCharacters counts the bytes that do not continue a UTF-8 sequence.
func CountCharacters(s []byte) (n int) {
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		n += 8 - bits.OnesCount64(word&^(word<<1)&0x8080808080808080)
	}
	for _, b := range s {
		n += int(Flag(utf8.RuneStart(b)))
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

// SkipSequences is SkipCharacters for the functions that trust each lead byte on the length of
// its sequence. The two differ only on invalid UTF-8.
func SkipSequences(s []byte, n int) (at int) {
	for ; n > 0 && at < len(s); n-- {
		at += int(sequenceLengths[s[at]>>3])
	}
	return min(at, len(s))
}

// AddFields adds to elems the longest runs of bytes in s that belong.
func AddFields(elems *vector.Strings, s []byte, belongs func(byte) bool) {
	for at := 0; at < len(s); at++ {
		start := at
		for at < len(s) && belongs(s[at]) {
			at++
		}
		if at > start {
			elems.Add(s[start:at])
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
