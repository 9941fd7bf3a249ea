package text

import (
	"bytes"
	"errors"
)

// The errors of parsers. They are bare, because toInt32OrNull and its kin may meet one in every row.
var (
	ErrSyntax = errors.New("invalid syntax")
	ErrRange  = errors.New("value out of range")
)

// A cursor is the text that a parser has yet to read.
type cursor struct{ rest []byte }

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' < 5 }

func (c *cursor) done() bool { return len(c.rest) == 0 }

// end fails unless all has been read.
func (c *cursor) end() error {
	if !c.done() {
		return ErrSyntax
	}
	return nil
}

// peek returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.rest[0]
}

func (c *cursor) take(n int) (taken []byte) {
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

func (c *cursor) accept(b byte) bool {
	if c.done() || c.rest[0] != b {
		return false
	}
	c.take(1)
	return true
}

// acceptWord reads a word in any case.
func (c *cursor) acceptWord(word string) bool {
	if len(c.rest) < len(word) || !bytes.EqualFold(c.rest[:len(word)], []byte(word)) {
		return false
	}
	c.take(len(word))
	return true
}

// sign reads an optional sign.
func (c *cursor) sign() (negative bool) { return !c.accept('+') && c.accept('-') }

func (c *cursor) while(match func(byte) bool) []byte {
	n := 0
	for n < len(c.rest) && match(c.rest[n]) {
		n++
	}
	return c.take(n)
}

// number reads digits, at most the given count.
func (c *cursor) number(most int) (value int64, digits int) {
	for ; digits < min(most, len(c.rest)) && isDigit(c.rest[digits]); digits++ {
		value = value*10 + int64(c.rest[digits]-'0')
	}
	c.take(digits)
	return value, digits
}

// hexNumber is number for hexadecimal digits.
func (c *cursor) hexNumber(most int) (value int64, digits int) {
	for _, b := range c.rest[:min(most, len(c.rest))] {
		digit := b - '0'
		if letter := b | 0x20 - 'a'; letter < 6 {
			digit = 10 + letter
		} else if digit > 9 {
			break
		}
		value, digits = value<<4|int64(digit), digits+1
	}
	c.take(digits)
	return value, digits
}

// nanoseconds reads the digits after a point.
func (c *cursor) nanoseconds() int64 {
	value, digits := c.number(9)
	c.while(isDigit)
	for range 9 - digits {
		value *= 10
	}
	return value
}
