package jsonscan

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A Value is the text of one valid JSON value, or nil for none.
type Value []byte

// A Kind is a type of JSON value, numbered as in the result of JSONType.
type Kind int8

// The kinds. A number is UInt64 only if it is too large for Int64.
const (
	Null   Kind = 0
	String Kind = '"'
	Array  Kind = '['
	Bool   Kind = 'b'
	Double Kind = 'd'
	Int64  Kind = 'i'
	UInt64 Kind = 'u'
	Object Kind = '{'
)

// Kind returns the value's kind, which is Null for none.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Null
	}
	switch v[0] {
	case '"', '[', '{':
		return Kind(v[0])
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	const greatest = "9223372036854775807"
	switch {
	case slices.ContainsFunc(v, func(b byte) bool { return b == '.' || b > '9' }):
		return Double
	case v[0] != '-' && (len(v) > len(greatest) || len(v) == len(greatest) && string(v) > greatest):
		return UInt64
	}
	return Int64
}

func endOfString(s []byte, at int) int {
	for at = skipPlain(s, at+1); s[at] != '"'; at = skipPlain(s, at+1) {
		if s[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// endOfItem returns the end of a value inside an array or object.
func endOfItem(s []byte, at int) int {
	if s[at] == '"' {
		return endOfString(s, at)
	}
	for depth := 0; ; at++ {
		switch s[at] {
		case '"':
			at = endOfString(s, at) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth <= 0 {
				return at + 1 + depth
			}
		case ',', ' ', '\t', '\n', '\r':
			if depth == 0 {
				return at
			}
		}
	}
}

// Items iterates over an object's keys and values, or over an array's elements with nil keys.
func (v Value) Items(yield func(key, item Value) bool) {
	if len(v) == 0 || v[0] != '[' && v[0] != '{' {
		return
	}
	for at := skipSpace(v, 1); at < len(v)-1; {
		var key Value
		if v[0] == '{' {
			end := endOfString(v, at)
			key, at = v[at:end], skipSpace(v, skipSpace(v, end)+1)
		}
		end := endOfItem(v, at)
		if !yield(key, v[at:end]) {
			return
		}
		at = skipSpace(v, skipSpace(v, end)+1)
	}
}

// Len returns the number of items.
func (v Value) Len() (n int) {
	for range v.Items {
		n++
	}
	return n
}

// Member returns the first item of an object that has the given name.
func (v Value) Member(name []byte) (key, item Value) {
	for key, item := range v.Items {
		if key.spells(name) {
			return key, item
		}
	}
	return nil, nil
}

// spells reports whether a string, which may be nil, has the given contents.
func (v Value) spells(name []byte) bool {
	// Most keys differ in their first byte, which then has to start an escape.
	return len(v) >= len(name)+2 && (len(name) == 0 || v[1] == name[0] || v[1] == '\\') && bytes.Equal(v.Text(), name)
}

// Nth returns the item at a position, counted from 1, or from -1 at the end.
func (v Value) Nth(n int64) (key, item Value) {
	if n < 0 {
		n += int64(v.Len()) + 1
	}
	for key, item := range v.Items {
		if n--; n == 0 {
			return key, item
		}
	}
	return nil, nil
}

// Text returns the contents of a string. They are shared with v unless it has escapes.
func (v Value) Text() []byte {
	if inside := v[1 : len(v)-1]; bytes.IndexByte(inside, '\\') < 0 {
		return inside
	}
	contents, _ := AppendUnquoted(nil, v[1:])
	return contents
}

// AppendUnquoted appends the contents of a string, given what follows its opening quote.
// It reports false if an escape is invalid or the closing quote is missing.
func AppendUnquoted(dst, s []byte) (_ []byte, ok bool) {
	for at := 0; at < len(s); at++ {
		switch s[at] {
		case '"':
			return dst, true
		case '\\':
			r, size := unescape(s[at:])
			if size == 0 {
				return dst, false
			}
			dst, at = utf8.AppendRune(dst, r), at+size-1
		default:
			dst = append(dst, s[at])
		}
	}
	return dst, false
}

// Float returns a number.
func (v Value) Float() float64 {
	x, _ := strconv.ParseFloat(view.String(v), 64) // Parse has checked it
	return x
}

// Append appends the value without white space, with numbers and escapes in ClickHouse's spelling.
func (v Value) Append(dst []byte) []byte {
	switch v.Kind() {
	case String:
		return appendQuoted(dst, v)
	case Double:
		return text.AppendFloat(dst, v.Float(), 64)
	case Int64:
		if string(v) == "-0" {
			v = v[1:]
		}
	case Array, Object:
		separator := v[:1]
		for key, item := range v.Items {
			if dst = append(dst, separator...); key != nil {
				dst = append(appendQuoted(dst, key), ':')
			}
			dst, separator = item.Append(dst), Value(",")
		}
		if separator[0] != ',' {
			dst = append(dst, v[0])
		}
		return append(dst, v[len(v)-1])
	case Null, Bool, UInt64:
	}
	return append(dst, v...)
}

// appendQuoted writes a string as the JSON formats do, but leaves slashes alone.
func appendQuoted(dst []byte, s Value) []byte {
	opening := byte('"')
	for piece := range bytes.SplitSeq(s.Text(), []byte("/")) {
		start := len(dst)
		dst = text.AppendString(dst, piece, text.JSON)
		dst, dst[start], opening = dst[:len(dst)-1], opening, '/'
	}
	return append(dst, '"')
}
