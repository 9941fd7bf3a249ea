package lex

import "strings"

// number reads a number, or a name that begins with digits, such as 2024_sales.
func (l *Lexer) number() (Kind, string) {
	start := l.pos
	if l.previous == Dot && isDigit(l.at(start)) {
		l.skipDigits(isDigit) // t.1.2 is two indexes, not a fraction
	} else {
		l.skipNumber()
	}
	if !isWordByte(l.at(l.pos)) {
		return Number, strings.ReplaceAll(l.source[start:l.pos], "_", "")
	}
	// In 1a.b and 1.a the dot is no part of a name; only the first is valid.
	if strings.ContainsAny(l.source[start:l.pos], ".+-") {
		l.word()
		return Invalid, "the number is malformed"
	}
	l.pos = start
	return l.word()
}

func (l *Lexer) skipNumber() {
	digit, exponent := isDigit, byte('e')
	if l.at(l.pos) == '0' {
		switch base, first := l.at(l.pos+1)|0x20, l.at(l.pos+2); {
		case base == 'b' && isBit(first):
			l.pos += 2
			l.skipDigits(isBit)
			return
		case base == 'x' && isHexDigit(first):
			l.pos += 2
			digit, exponent = isHexDigit, 'p'
		}
	}
	l.skipDigits(digit)
	if l.at(l.pos) == '.' {
		l.pos++
		l.skipDigits(digit)
	}
	if l.at(l.pos)|0x20 != exponent {
		return
	}
	first := l.pos + 1
	if c := l.at(first); c == '+' || c == '-' {
		first++
	}
	if isDigit(l.at(first)) {
		l.pos = first
		l.skipDigits(isDigit)
	}
}

// skipDigits passes digits, and single underscores between them.
func (l *Lexer) skipDigits(digit func(byte) bool) {
	for digit(l.at(l.pos)) {
		if l.pos++; l.at(l.pos) == '_' && digit(l.at(l.pos+1)) {
			l.pos++
		}
	}
}
