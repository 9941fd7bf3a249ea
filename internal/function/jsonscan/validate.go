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

// Parse checks a document and returns its value, which is nil if it is not valid.
func Parse(s []byte) Value {
	_, v := Find(s, nil)
	return v
}

// Find is Parse and then Member for each name of a path, in one pass.
func Find(s []byte, path [][]byte) (key, item Value) {
	start, sought := skipSpace(s, 0), search{path: path}
	end := checkValue(s, start, 0, &sought)
	switch {
	case end == invalid || skipSpace(s, end) < len(s):
		return nil, nil
	case len(path) == 0:
		return nil, s[start:end]
	}
	return sought.key, sought.item
}

// A search goes along with the check of the values that lie on its path.
type search struct {
	path      [][]byte
	key, item Value
}

func skipSpace(s []byte, at int) int {
	for at < len(s) && s[at] <= ' ' && (s[at] == ' ' || s[at] == '\n' || s[at] == '\t' || s[at] == '\r') {
		at++
	}
	return at
}

func has(s []byte, at int, b byte) bool { return at < len(s) && s[at] == b }

// checkValue returns the end of the value at a position.
func checkValue(s []byte, at, depth int, sought *search) int {
	if at >= len(s) {
		return invalid
	}
	switch s[at] {
	case '"':
		return checkString(s, at)
	case '[', '{':
		return checkContainer(s, at, depth+1, sought)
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

func checkContainer(s []byte, at, depth int, sought *search) int {
	if sought != nil && depth > len(sought.path) {
		sought = nil
	}
	closing := s[at] + 2 // true of both kinds of bracket
	if at = skipSpace(s, at+1); has(s, at, closing) {
		return at + 1
	}
	for depth < maxDepth {
		var key Value
		var below *search
		if closing == '}' {
			if key, at = checkKey(s, at); at == invalid {
				break
			}
			if sought != nil && key.spells(sought.path[depth-1]) {
				below, sought = sought, nil // only the first of a name counts
			}
		}
		start := at
		if at = checkValue(s, at, depth, below); at == invalid {
			break
		}
		if below != nil && depth == len(below.path) {
			below.key, below.item = key, s[start:at]
		}
		if at = skipSpace(s, at); has(s, at, closing) {
			return at + 1
		}
		if !has(s, at, ',') {
			break
		}
		at = skipSpace(s, at+1)
	}
	return invalid
}

// checkKey returns a key, and the start of the value after its colon.
func checkKey(s []byte, start int) (key Value, at int) {
	if !has(s, start, '"') {
		return nil, invalid
	}
	end := checkString(s, start)
	if end == invalid {
		return nil, invalid
	}
	if at = skipSpace(s, end); !has(s, at, ':') {
		return nil, invalid
	}
	return s[start:end], skipSpace(s, at+1)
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
