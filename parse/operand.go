package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// operand parses what an operator can follow, with any operators before it.
func (p *parser) operand() Expr {
	switch p.token.Kind {
	case lex.Number:
		return numberLiteral(p.number())
	case lex.String:
		return stringLiteral(p.next())
	case lex.Word:
		if e := p.keywordOperand(); e != nil {
			return e
		}
		return p.named()
	case lex.QuotedName:
		return p.named()
	case lex.Minus, lex.Plus:
		return p.signed()
	case lex.LeftParen:
		return p.parenthesized()
	case lex.LeftBracket:
		p.next()
		return operation("array", p.elements(nil, lex.RightBracket)...)
	case lex.Star:
		p.next()
		return p.transformers(&Star{})
	case lex.LeftBrace:
		if p.peek(1).Kind != lex.Word {
			return p.mapLiteral()
		}
		if p.peek(3).Text == identifierType {
			return p.named()
		}
		return p.record(p.typedPlaceholder())
	case lex.Question:
		return p.positionalPlaceholder()
	case lex.At:
		return p.afterAt()
	default:
		p.expected("an expression")
		return nil
	}
}

// number passes a number that has a value.
func (p *parser) number() string {
	if p.token.Kind == lex.Number && !isDecimal(p.token.Text) {
		if _, err := floatValue(p.token.Text); err != nil {
			p.expected("a number that fits Float64")
		}
	}
	return p.expect(lex.Number, "a number")
}

func isDecimal(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func (p *parser) signed() Expr {
	negative := p.token.Kind == lex.Minus
	p.next()
	switch {
	case !negative:
		return p.above(negateLevel)
	case p.token.Kind == lex.Number:
		return numberLiteral("-" + p.number())
	case p.oneOf("INF", "INFINITY") != "":
		return numberLiteral("-inf")
	case p.word("NAN"):
		return numberLiteral("nan")
	}
	return operation("negate", p.above(negateLevel))
}

// keywordOperand parses an operand that begins with a keyword, or returns nil.
func (p *parser) keywordOperand() Expr {
	switch string(p.keyword()) {
	case "NULL":
		p.next()
		return nullLiteral()
	case "TRUE", "FALSE":
		return &Literal{Kind: Bool, Text: strings.ToLower(p.next())}
	case "INF", "INFINITY", "NAN":
		return numberLiteral(strings.ToLower(p.next()[:3]))
	case "NOT":
		p.next()
		return operation("not", p.above(notLevel))
	case "CASE":
		if p.precedesOperand() {
			return p.caseExpr()
		}
	case "INTERVAL":
		return p.interval()
	case "DATE":
		return p.typedString("toDate")
	case "TIMESTAMP":
		return p.typedString("toDateTime")
	case "FROM", "SELECT":
		if next := p.peek(1); next.IsName() && !p.endsExpression(next) {
			p.expected("an expression")
		}
	}
	if p.token.Text[0] == '$' && isDecimal(p.token.Text[1:]) {
		return p.numberedPlaceholder()
	}
	return nil
}

// precedesOperand tells a keyword from a column of the same name by the token after it.
func (p *parser) precedesOperand() bool {
	switch next := p.peek(1); next.Kind {
	case lex.Word:
		return !p.endsExpression(next) || p.peek(2).Kind == lex.LeftParen && p.isFunctionToo(next)
	case lex.QuotedName, lex.Number, lex.String, lex.LeftParen, lex.LeftBracket, lex.LeftBrace,
		lex.Minus, lex.Plus, lex.Star, lex.Question, lex.At:
		return true
	default:
		return false
	}
}

// endsExpression reports whether the token is a keyword that can follow a whole expression.
func (p *parser) endsExpression(token *lex.Token) bool {
	if token.Kind != lex.Word {
		return false
	}
	switch string(p.toUpper(token.Text)) {
	case "FROM", "AS", "AND", "OR", "IS", "IN", "LIKE", "ILIKE", "BETWEEN", "ASC", "DESC", "THEN", "ELSE", "END",
		"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "SETTINGS", "UNION":
		return true
	}
	return false
}

func (p *parser) isFunctionToo(token *lex.Token) bool {
	switch string(p.toUpper(token.Text)) {
	case "AND", "OR", "LIKE", "ILIKE":
		return true
	}
	return false
}

// typedString parses DATE '...' or TIMESTAMP '...', or returns nil.
func (p *parser) typedString(function string) Expr {
	if p.peek(1).Kind != lex.String {
		return nil
	}
	p.next()
	return call(function, stringLiteral(p.next()))
}

func (p *parser) caseExpr() Expr {
	p.next()
	result := call("multiIf")
	if !p.token.Is("WHEN") {
		result = call("caseWithExpression", p.aliased())
	}
	for more := true; more; more = p.token.Is("WHEN") {
		p.expectWord("WHEN")
		condition := p.aliased()
		p.expectWord("THEN")
		result.Args = append(result.Args, condition, p.aliased())
	}
	var otherwise Expr = nullLiteral()
	if p.word("ELSE") {
		otherwise = p.aliased()
	}
	p.expectWord("END")
	result.Args = append(result.Args, otherwise)
	return result
}

// parenthesized parses a subquery, a tuple or an expression in parentheses.
func (p *parser) parenthesized() Expr {
	p.next()
	if p.accept(lex.RightParen) {
		return operation("tuple")
	}
	first := p.queryOrExpr()
	if p.accept(lex.Comma) {
		return operation("tuple", p.elements([]Expr{first}, lex.RightParen)...)
	}
	p.close()
	return first
}

// queryOrExpr parses what follows an opening parenthesis.
func (p *parser) queryOrExpr() Expr {
	if p.atQuery() {
		return &Subquery{p.query()}
	}
	e := p.aliased()
	if first, ok := e.(*Subquery); ok && p.atSetOperator() { // ((SELECT 1) UNION ALL (SELECT 2))
		return &Subquery{p.unions(p.intersections(first.Query))}
	}
	return e
}

// elements adds to list the expressions up to a closing bracket, and passes that.
func (p *parser) elements(list []Expr, closing lex.Kind) []Expr {
	for p.token.Kind != closing {
		if list = append(list, p.aliased()); !p.accept(lex.Comma) {
			break
		}
	}
	if closing == lex.RightBracket {
		p.expect(closing, `"," or "]"`)
	} else {
		p.expect(closing, `"," or ")"`)
	}
	return list
}

// mapLiteral parses {'key': value, ...}, as in VALUES and settings.
func (p *parser) mapLiteral() Expr {
	p.next()
	pairs := call("map")
	for more := p.token.Kind != lex.RightBrace; more; more = p.accept(lex.Comma) {
		key := p.expr()
		p.expect(lex.Colon, `":"`)
		pairs.Args = append(pairs.Args, key, p.expr())
	}
	p.expect(lex.RightBrace, `"," or "}"`)
	return pairs
}
