package lex

import "strings"

// CutAtWord splits SQL before the first such keyword that is outside all parentheses.
func CutAtWord(sql, keyword string) (before, rest string) {
	lexer, depth := New(sql), 0
	for token := lexer.Next(); token.Kind != EOF && token.Kind != Invalid; token = lexer.Next() {
		switch {
		case token.Kind == LeftParen:
			depth++
		case token.Kind == RightParen:
			depth--
		case depth == 0 && token.Is(keyword):
			return strings.TrimSpace(sql[:token.Pos]), sql[token.Pos:]
		}
	}
	return sql, ""
}
