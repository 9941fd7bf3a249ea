package lex

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// A Lexer yields the tokens of a text. A copy continues on its own, which is how to look ahead.
type Lexer struct {
	source   string
	pos      int
	previous Kind
	// lastTags has the last position of each $tag$, once a heredoc's opening has been met.
	// It keeps a text of many unclosed tags from being searched once for each.
	lastTags map[string]int
}

// New returns a lexer at the start of source.
func New(source string) Lexer { return Lexer{source: source} }

// Next returns the next token. At the end it returns EOF for ever.
// It allocates only for a literal whose value differs from its text.
func (l *Lexer) Next() Token {
	closed := l.skipBlanks()
	token := Token{Pos: l.pos}
	if closed {
		token.Kind, token.Text = l.scan()
	} else {
		token.Kind, token.Text, l.pos = Invalid, "the comment is not closed", len(l.source)
	}
	token.End, l.previous = l.pos, token.Kind
	return token
}

// Seek continues at a position, after text that is not made of tokens.
func (l *Lexer) Seek(pos int) { l.pos, l.previous = pos, Semicolon }

// at returns the byte at pos, or 0 past the end.
func (l *Lexer) at(pos int) byte {
	if pos < len(l.source) {
		return l.source[pos]
	}
	return 0
}

// skipBlanks passes white space and comments. It stops at a comment that is not closed.
func (l *Lexer) skipBlanks() (closed bool) {
	for l.pos < len(l.source) {
		switch c, next := l.source[l.pos], l.at(l.pos+1); {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.pos++
		case c == '-' && next == '-', c == '/' && next == '/', c == '#' && (next == ' ' || next == '!'):
			line, _, _ := strings.Cut(l.source[l.pos:], "\n")
			l.pos += len(line)
		case c == '/' && next == '*':
			if !l.skipBlockComment() {
				return false
			}
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.source[l.pos:])
			if !unicode.IsSpace(r) && !strings.ContainsRune("\uFEFF\u180E\u200B\u200C\u200D\u2060", r) {
				return true
			}
			l.pos += size
		default:
			return true
		}
	}
	return true
}

func (l *Lexer) skipBlockComment() (closed bool) {
	for pos, depth := l.pos, 0; pos+1 < len(l.source); pos++ {
		switch l.source[pos : pos+2] {
		case "/*":
			pos, depth = pos+1, depth+1
		case "*/":
			if pos, depth = pos+1, depth-1; depth == 0 {
				l.pos = pos + 1
				return true
			}
		}
	}
	return false
}

func (l *Lexer) scan() (Kind, string) {
	if l.pos == len(l.source) {
		return EOF, ""
	}
	switch c, next := l.source[l.pos], l.at(l.pos+1); {
	case isDigit(c), c == '.' && isDigit(next) && !l.followsOperand():
		return l.number()
	case c == '\'':
		return l.quoted(String)
	case c == '`' || c == '"':
		return l.quoted(QuotedName)
	case next == '\'' && (c|0x20 == 'x' || c|0x20 == 'b'):
		return l.digitString()
	case c == '$':
		if text, ok := l.heredoc(); ok {
			return String, text
		}
		return l.word()
	case isWordByte(c):
		return l.word()
	case c >= utf8.RuneSelf:
		return l.typographic()
	}
	return l.sign()
}

// followsOperand tells the dot of t.1 from the dot of .1.
func (l *Lexer) followsOperand() bool {
	switch l.previous {
	case RightParen, RightBracket, RightBrace, QuotedName, Number:
		return true
	case Word:
		return isWordByte(l.source[l.pos-1]) // SELECT .5 has a blank
	default:
		return false
	}
}

func (l *Lexer) word() (Kind, string) {
	start := l.pos
	for isWordByte(l.at(l.pos)) {
		l.pos++
	}
	return Word, l.source[start:l.pos]
}

// take makes a token of the next size bytes.
func (l *Lexer) take(kind Kind, size int) (Kind, string) {
	l.pos += size
	return kind, l.source[l.pos-size : l.pos]
}

var singleSigns = [utf8.RuneSelf]Kind{
	'(': LeftParen, ')': RightParen, '[': LeftBracket, ']': RightBracket, '{': LeftBrace, '}': RightBrace,
	',': Comma, ';': Semicolon, '.': Dot, '*': Star, '+': Plus, '-': Minus, '/': Slash, '%': Percent,
	'^': Caret, '@': At, '?': Question, ':': Colon, '=': Equal, '<': Less, '>': Greater,
}

func (l *Lexer) sign() (Kind, string) {
	switch l.source[l.pos:min(l.pos+2, len(l.source))] {
	case "<=":
		if l.at(l.pos+2) == '>' {
			return l.take(NotDistinct, 3)
		}
		return l.take(LessEqual, 2)
	case ">=":
		return l.take(GreaterEqual, 2)
	case "==":
		return l.take(Equal, 2)
	case "!=", "<>":
		return l.take(NotEqual, 2)
	case "::":
		return l.take(DoubleColon, 2)
	case "->":
		return l.take(Arrow, 2)
	case "||":
		return l.take(Concat, 2)
	case `\?`:
		return l.take(Ternary, 2)
	}
	if kind := singleSigns[l.source[l.pos]]; kind != EOF {
		return l.take(kind, 1)
	}
	return l.stray(1)
}

// typographic reads the quotes and the minus sign that word processors put in.
func (l *Lexer) typographic() (Kind, string) {
	r, size := utf8.DecodeRuneInString(l.source[l.pos:])
	kind, closing := String, "’"
	switch r {
	case '−':
		return l.take(Minus, size)
	case '“':
		kind, closing = QuotedName, "”"
	case '‘':
	default:
		return l.stray(size)
	}
	text, _, closed := strings.Cut(l.source[l.pos+size:], closing)
	if !closed {
		return l.unclosed()
	}
	l.pos += size + len(text) + len(closing)
	return kind, text
}

func (l *Lexer) stray(size int) (Kind, string) {
	_, text := l.take(Invalid, size)
	return Invalid, fmt.Sprintf("unexpected character %q", text)
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isBit(c byte) bool      { return c == '0' || c == '1' }
func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$'
}
