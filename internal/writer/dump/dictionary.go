package dump

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// withoutAddress removes the options by which a dictionary's source names this server and logs in to it.
func withoutAddress(body string) string {
	tokens := tokensOf(body)
	first := 4 // the place of the first option
	for first < len(tokens) && (!tokens[first-4].Is("SOURCE") || !tokens[first-2].Is("CLICKHOUSE")) {
		first++
	}
	var kept []string
	for i := first; i+1 < len(tokens) && tokens[i].Kind != lex.RightParen; {
		end := endOfValue(tokens, i+1)
		if !slices.ContainsFunc([]string{"HOST", "PORT", "USER", "PASSWORD", "SECURE"}, tokens[i].Is) {
			kept = append(kept, body[tokens[i].Pos:tokens[end-1].End])
		}
		if i = end; i < len(tokens) && tokens[i].Kind == lex.RightParen {
			return body[:tokens[first].Pos] + strings.Join(kept, " ") + body[tokens[i].Pos:]
		}
	}
	return body
}

// endOfValue returns the place after an option's value, which is one token or a call.
func endOfValue(tokens []lex.Token, i int) int {
	if i+1 == len(tokens) || tokens[i+1].Kind != lex.LeftParen {
		return i + 1
	}
	for depth := 0; i < len(tokens); i++ {
		switch tokens[i].Kind {
		case lex.LeftParen:
			depth++
		case lex.RightParen:
			if depth--; depth == 0 {
				return i + 1
			}
		default:
		}
	}
	return i
}
