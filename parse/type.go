package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// typeText parses a type, and returns it with ClickHouse's spacing and quoting.
func (p *parser) typeText() string {
	if !p.token.IsName() || p.token.Kind == lex.QuotedName && !isBareWord(p.token.Text) {
		p.expected("a type")
	}
	name := p.standardTypeName(p.next())
	if p.token.Kind != lex.LeftParen {
		return name
	}
	arguments := p.typeArguments()
	if isStandardInteger(name) { // INT(11) is a display width
		return p.standardTypeName(name)
	}
	return name + arguments
}

func isBareWord(text string) bool {
	lexer := lex.New(text)
	token := lexer.Next()
	return token.Kind == lex.Word && token.Text == text
}

func isStandardInteger(name string) bool {
	switch strings.ToUpper(name) {
	case "INT", "INTEGER", "INT1", "TINYINT", "SMALLINT", "MEDIUMINT", "BIGINT":
		return true
	}
	return false
}

// standardTypeName adds the further words of a name such as DOUBLE PRECISION.
func (p *parser) standardTypeName(name string) string {
	if p.token.Kind != lex.Word {
		return name
	}
	var more string
	switch upper := strings.ToUpper(name); {
	case upper == "DOUBLE":
		more = p.oneOf("PRECISION")
	case upper == "NATIONAL":
		more = p.standardTypeName(p.expectOneOf("CHAR", "CHARACTER"))
	case upper == "CHAR" || upper == "CHARACTER" || upper == "NCHAR" || upper == "BINARY":
		if more = p.oneOf("VARYING"); more == "" && p.word("LARGE", "OBJECT") {
			more = "LARGE OBJECT"
		}
	case isStandardInteger(upper):
		more = p.oneOf("SIGNED", "UNSIGNED")
	}
	if more == "" {
		return name
	}
	return strings.ToUpper(name) + " " + more
}

// typeArguments respells the tokens in a type's parentheses. What they mean is not checked here.
func (p *parser) typeArguments() string {
	var out strings.Builder
	depth, afterValue := 0, false
	for {
		kind, text, isValue := p.token.Kind, p.token.Text, true
		switch kind {
		case lex.Word, lex.Number:
		case lex.QuotedName:
			if text = lex.QuoteName(text); strings.EqualFold(text, "SKIP") { // a keyword of JSON
				text = lex.BackQuote(text)
			}
		case lex.String:
			text = lex.QuoteString(text)
		case lex.LeftParen, lex.LeftBracket:
			depth, isValue = depth+1, false
			p.checkDepth(p.depth + depth)
		case lex.RightParen, lex.RightBracket:
			depth, afterValue = depth-1, false
		case lex.Comma:
			if text, isValue = ", ", false; p.peek(1).Kind == lex.RightParen && afterValue {
				text = ""
			}
		case lex.Equal:
			text, isValue = " = ", false
		case lex.Minus, lex.Plus, lex.Dot:
			isValue = false
		default:
			p.expected(`the arguments of a type, or ")"`)
		}
		if afterValue && isValue {
			out.WriteByte(' ')
		}
		out.WriteString(text)
		afterValue = isValue
		if p.next(); depth == 0 {
			return out.String()
		}
	}
}
