// Package jsonscan reads JSON where it lies, without building a tree.
//
// It accepts what ClickHouse's JSON functions accept: RFC 8259 in valid UTF-8, with no unpaired
// surrogate, no integer beyond 64 bits and no float beyond Float64.
package jsonscan

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	maxDepth = 1024
	// invalid is the position that a check returns after an error.
	invalid = -1
)

func skipSpace(s []byte, at int) int {
	for at < len(s) && s[at] <= ' ' && (s[at] == ' ' || s[at] == '\n' || s[at] == '\t' || s[at] == '\r') {
		at++
	}
	return at
}

func has(s []byte, at int, b byte) bool { return at < len(s) && s[at] == b }

// checkScalar returns the end of the word or number at a position.
func checkScalar(s []byte, at int) int {
	switch s[at] {
	case 't':
		return checkWord(s, at, "true")
	case 'f':
		return checkWord(s, at, "false")
	case 'n':
		return checkWord(s, at, "null")
	}
	return checkNumber(s, at)
}

func checkWord(s []byte, at int, word string) int {
	if end := at + len(word); end <= len(s) && string(s[at:end]) == word {
		return end
	}
	return invalid
}

// skipPlain passes over printable ASCII other than quotes and backslashes, a word at a time.
// It may stop short within the last 8 bytes.
func skipPlain(s []byte, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(s); at += 8 {
		word := binary.LittleEndian.Uint64(s[at : at+8])
		if special := (word | (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) & highBits; special != 0 {
			return at + bits.TrailingZeros64(special)/8
		}
	}
	return at
}

func checkString(s []byte, at int) int {
	for at = skipPlain(s, at+1); at < len(s); {
		size := 1
		switch b := s[at]; {
		case b == '"':
			return at + 1
		case b == '\\':
			_, size = unescape(s[at:])
		case b < ' ':
			size = 0
		case b >= utf8.RuneSelf:
			if _, size = utf8.DecodeRune(s[at:]); size == 1 {
				size = 0
			}
		}
		if size == 0 {
			break
		}
		at = skipPlain(s, at+size)
	}
	return invalid
}

// unescape reads the escape sequence that s starts with. Its size is 0 if it is not valid.
func unescape(s []byte) (r rune, size int) {
	if len(s) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	if r = codeUnit(s); r < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if r = utf16.DecodeRune(r, codeUnit(s[6:])); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

// codeUnit reads \uXXXX, or returns -1.
func codeUnit(s []byte) rune {
	var unit [2]byte
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], s[2:6]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// checkDigits requires at least one digit.
func checkDigits(s []byte, at int) int {
	end := at
	for end < len(s) && s[end]-'0' < 10 {
		end++
	}
	if end == at {
		return invalid
	}
	return end
}

func checkNumber(s []byte, start int) int {
	at := start
	if s[at] == '-' {
		at++
	}
	end := checkDigits(s, at)
	if end == invalid || s[at] == '0' && end > at+1 {
		return invalid
	}
	mayOverflow := end-at > 18
	if has(s, end, '.') {
		end = checkDigits(s, end+1)
	}
	if end != invalid && end < len(s) && s[end]|0x20 == 'e' {
		if end++; has(s, end, '+') || has(s, end, '-') {
			end++
		}
		end, mayOverflow = checkDigits(s, end), true
	}
	if end != invalid && mayOverflow && !inRange(s[start:end]) {
		return invalid
	}
	return end
}

func inRange(number Value) bool {
	var err error
	switch digits := view.String(number); {
	case number.Kind() == Double:
		_, err = strconv.ParseFloat(digits, 64)
	case number[0] == '-':
		_, err = strconv.ParseInt(digits, 10, 64)
	default:
		_, err = strconv.ParseUint(digits, 10, 64)
	}
	return err == nil
}
