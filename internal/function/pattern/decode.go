package pattern

import (
	"slices"
	"unicode/utf8"
)

// These stand in for what is not valid UTF-8. They are surrogates, which valid text never has.
const (
	invalidByte rune = 0xd800 + iota // nothing matches it
	illFormed                        // an overlong or too large sequence, which matches a class of all beyond ASCII
	surrogate                        // any encoded surrogate, which matches like a character
)

// decode returns the first character of s as RE2 sees it. For three or four bytes, RE2 checks only the shape.
func decode(s []byte) (r rune, size int) {
	if r, size = utf8.DecodeRune(s); r != utf8.RuneError || size > 1 {
		return r, size
	}
	size = 3 + flag(s[0] >= 0xf0)
	switch {
	case s[0] < 0xe0 || s[0] > 0xf4 || len(s) < size || slices.ContainsFunc(s[1:size], utf8.RuneStart):
		return invalidByte, 1
	case s[0] == 0xed:
		return surrogate, size
	}
	return illFormed, size
}
