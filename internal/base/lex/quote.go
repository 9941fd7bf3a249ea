package lex

import "strings"

// QuoteString returns text as a string literal.
func QuoteString(text string) string { return quote(text, '\'') }

// BackQuote returns name in back quotes.
func BackQuote(name string) string { return quote(name, '`') }

// QuoteName returns name as it is if it can stand bare, and otherwise in back quotes.
func QuoteName(name string) string {
	if name == "" || isDigit(name[0]) {
		return BackQuote(name)
	}
	for i := range len(name) {
		if !isWordByte(name[i]) || name[i] == '$' {
			return BackQuote(name)
		}
	}
	for _, keyword := range ambiguousNames {
		if len(keyword) == len(name) && strings.EqualFold(keyword, name) {
			return BackQuote(name)
		}
	}
	return name
}

// ambiguousNames would be read as something else if they stood bare.
var ambiguousNames = [...]string{
	"null", "true", "false", "inf", "infinity", "nan", "distinct", "all", "table", "select", "from", "values",
}

func quote(text string, mark byte) string {
	var out strings.Builder
	out.Grow(len(text) + 2)
	out.WriteByte(mark)
	for i := range len(text) {
		c := text[i]
		if at := strings.IndexByte("\x00\b\f\n\r\t\\", c); at >= 0 {
			out.WriteByte('\\')
			c = `0bfnrt\`[at]
		} else if c == mark {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	out.WriteByte(mark)
	return out.String()
}
