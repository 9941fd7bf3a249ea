package text

import "bytes"

// backslashed holds, for each byte that TSV and SQL escape, what follows the backslash.
var backslashed = [256]byte{0: '0', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't', '\\': '\\', '\'': '\''}

// jsonBackslashed is the same for JSON, which spells the other control characters by number.
var jsonBackslashed = [256]byte{'\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't', '\\': '\\', '"': '"', '/': '/'}

// AppendString appends a string in a style.
func AppendString(dst, s []byte, style Style) []byte {
	switch style {
	case Escaped:
		return appendEscaped(dst, s)
	case Quoted:
		return append(appendEscaped(append(dst, '\''), s), '\'')
	case CSV:
		return append(appendDoubled(append(dst, '"'), s), '"')
	case JSON:
		return append(appendJSONEscaped(append(dst, '"'), s), '"')
	default:
		return append(dst, s...)
	}
}

func appendEscaped(dst, s []byte) []byte {
	done := 0
	for i, c := range s {
		if escape := backslashed[c]; escape != 0 {
			dst, done = append(append(dst, s[done:i]...), '\\', escape), i+1
		}
	}
	return append(dst, s[done:]...)
}

func appendDoubled(dst, s []byte) []byte {
	for {
		before, after, found := bytes.Cut(s, []byte{'"'})
		if dst, s = append(dst, before...), after; !found {
			return dst
		}
		dst = append(dst, '"', '"')
	}
}

func appendJSONEscaped(dst, s []byte) []byte {
	const hexDigits = "0123456789ABCDEF"
	done := 0
	for i, c := range s {
		switch escape := jsonBackslashed[c]; {
		case escape != 0:
			dst, done = append(append(dst, s[done:i]...), '\\', escape), i+1
		case c < ' ':
			dst, done = append(append(dst, s[done:i]...), '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15]), i+1
		case c&^1 == 0xa8 && i >= 2 && s[i-2] == 0xe2 && s[i-1] == 0x80: // JavaScript takes these two for line ends
			dst, done = append(append(dst, s[done:i-2]...), '\\', 'u', '2', '0', '2', '8'+c&1), i+1
		}
	}
	return append(dst, s[done:]...)
}
