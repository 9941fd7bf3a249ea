package lex

import (
	"strconv"
	"strings"
)

// quoted reads up to the quote that matches the one at the lexer's position.
func (l *Lexer) quoted(kind Kind) (Kind, string) {
	mark, start, plain := l.source[l.pos], l.pos+1, true
	for end := start; end < len(l.source); end++ {
		switch c := l.source[end]; {
		case c == '\\', c == mark && l.at(end+1) == mark:
			end, plain = end+1, false
		case c == mark:
			l.pos = end + 1
			if kind == QuotedName && end == start {
				return Invalid, "the quoted name is empty"
			}
			if plain {
				return kind, l.source[start:end]
			}
			if text, ok := unescape(l.source[start:end], mark); ok {
				return kind, text
			}
			return Invalid, `\x needs two hexadecimal digits`
		}
	}
	return l.unclosed()
}

func (l *Lexer) unclosed() (Kind, string) {
	l.pos = len(l.source)
	return Invalid, "the quote is not closed"
}

// unescape resolves doubled quotes and backslashes. An unknown escape keeps its backslash,
// so that the patterns '\d' and '\%' mean what they appear to.
func unescape(text string, mark byte) (string, bool) {
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c != mark && c != '\\' {
			out.WriteByte(c)
			continue
		}
		i++
		escaped := text[i]
		switch control := strings.IndexByte("0abefnrtv", escaped); {
		case control >= 0:
			out.WriteByte("\x00\a\b\x1b\f\n\r\t\v"[control])
		case escaped == 'x':
			value, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8)
			if i += 2; err != nil || i >= len(text) {
				return "", false
			}
			out.WriteByte(byte(value))
		case escaped == 'N': // stands for nothing
		case escaped < ' ' || strings.IndexByte("\\'\"`/=", escaped) >= 0:
			out.WriteByte(escaped)
		default:
			out.WriteString(text[i-1 : i+1])
		}
	}
	return out.String(), true
}

// digitString reads x'6869' or b'01101000'. Missing digits are zeros at the front.
func (l *Lexer) digitString() (Kind, string) {
	base, perByte := 16, 2
	if l.source[l.pos]|0x20 == 'b' {
		base, perByte = 2, 8
	}
	digits, _, closed := strings.Cut(l.source[l.pos+2:], "'")
	if !closed {
		return l.unclosed()
	}
	l.pos += len(digits) + 3
	out := make([]byte, 0, len(digits)/perByte+1)
	for digits != "" {
		size := (len(digits)-1)%perByte + 1
		value, err := strconv.ParseUint(digits[:size], base, 8)
		if err != nil {
			return Invalid, "the string has a digit that is not of its base"
		}
		out, digits = append(out, byte(value)), digits[size:]
	}
	return String, string(out)
}

// heredoc reads $tag$text$tag$. Without the second tag, the first is a name.
func (l *Lexer) heredoc() (string, bool) {
	tag := l.tagAt(l.pos)
	if tag == "" {
		return "", false
	}
	if l.lastTags == nil {
		l.lastTags = map[string]int{}
		for pos := range len(l.source) {
			if other := l.tagAt(pos); other != "" {
				l.lastTags[other] = pos
			}
		}
	}
	start := l.pos + len(tag)
	if l.lastTags[tag] < start {
		return "", false
	}
	text, _, _ := strings.Cut(l.source[start:], tag)
	l.pos = start + len(text) + len(tag)
	return text, true
}

// tagAt returns the $tag$ that begins at pos, or "".
func (l *Lexer) tagAt(pos int) string {
	if l.source[pos] != '$' {
		return ""
	}
	for end := pos + 1; isWordByte(l.at(end)); end++ {
		if l.source[end] == '$' {
			return l.source[pos : end+1]
		}
	}
	return ""
}
