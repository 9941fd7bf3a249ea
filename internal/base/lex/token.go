// Package lex splits text in ClickHouse's dialect into tokens, and quotes names and strings.
package lex

import "strings"

// A Kind is a class of token.
type Kind uint8

// The kinds of token. Keywords are not reserved, so each is a Word.
const (
	EOF        Kind = iota
	Invalid         // Text says what is wrong
	Word            // a bare name or keyword, also $1
	QuotedName      // `name` or "name"
	Number          // without a sign
	String          // 'text', $tag$text$tag$, x'6869' or b'01101000'

	LeftParen    // (
	RightParen   // )
	LeftBracket  // [
	RightBracket // ]
	LeftBrace    // {
	RightBrace   // }
	Comma        // ,
	Semicolon    // ;
	Dot          // .
	Star         // *
	Plus         // +
	Minus        // -
	Slash        // /
	Percent      // %
	Caret        // ^
	At           // @
	Question     // ?
	Ternary      // \?, a question mark that is never a placeholder
	Colon        // :
	DoubleColon  // ::
	Arrow        // ->
	Concat       // ||
	Equal        // = or ==
	NotEqual     // != or <>
	Less         // <
	LessEqual    // <=
	Greater      // >
	GreaterEqual // >=
	NotDistinct  // <=>
)

// A Token is one word, literal or sign.
type Token struct {
	// Text is the value of a String or QuotedName, a Number without its underscores,
	// and otherwise the token as written.
	Text     string
	Pos, End int // the token is source[Pos:End]
	Kind     Kind
}

// Is reports whether the token is the bare word keyword, in any case.
func (t *Token) Is(keyword string) bool {
	return t.Kind == Word && len(t.Text) == len(keyword) && strings.EqualFold(t.Text, keyword)
}

// IsName reports whether the token is a name, bare or quoted.
func (t *Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }
