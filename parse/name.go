package parse

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// identifierType is the type of a placeholder that stands for a name.
const identifierType = "Identifier"

// name parses one name without dots.
func (p *parser) name(what string) string {
	if p.token.IsName() {
		return p.next()
	}
	if p.token.Kind != lex.LeftBrace || p.peek(3).Text != identifierType {
		p.expected(what)
	}
	placeholder := p.typedPlaceholder()
	p.record(placeholder)
	key := placeholder.Name
	if name, ok := p.names[key]; ok {
		return name
	}
	return "{" + key + ":" + identifierType + "}"
}

// columnName parses a name that may have dots, as the members of a Nested column do.
func (p *parser) columnName() string {
	parts := []string{p.name("the name of a column")}
	for p.accept(lex.Dot) {
		parts = append(parts, p.name("a name"))
	}
	return strings.Join(parts, ".")
}

func (p *parser) tableName() TableName {
	name := TableName{Table: p.name("the name of a table")}
	if p.accept(lex.Dot) {
		name = TableName{Database: name.Table, Table: p.name("the name of a table")}
	}
	return name
}

// named parses an operand that begins with a name: a column, a call or a qualified star.
func (p *parser) named() Expr {
	bare := p.token.Kind == lex.Word
	first := p.name("a name")
	if p.token.Kind == lex.LeftParen {
		return p.afterFunctionName(first, bare)
	}
	parts := []string{first}
	for {
		if depth := p.emptyBrackets(); depth > 0 {
			parts = append(parts, ":"+lex.BackQuote(strings.Repeat("Array(", depth)+"JSON"+strings.Repeat(")", depth)))
		}
		if p.token.Kind != lex.Dot || p.peek(1).Kind == lex.Number {
			return &Ident{Parts: parts}
		}
		p.next()
		switch kind := p.token.Kind; {
		case p.accept(lex.Star):
			return p.transformers(&Star{Qualifier: parts})
		case p.token.Is("COLUMNS") && p.peek(1).Kind == lex.LeftParen:
			p.next()
			return p.columnsMatcher(parts)
		case kind == lex.Caret || kind == lex.Colon || kind == lex.At:
			parts = append(parts, p.next()+lex.BackQuote(p.name("a name")))
		default:
			parts = append(parts, p.name("a name"))
		}
	}
}

// emptyBrackets passes and counts the [] of a JSON path.
func (p *parser) emptyBrackets() (count int) {
	for ; p.token.Kind == lex.LeftBracket && p.peek(1).Kind == lex.RightBracket; count++ {
		p.next()
		p.next()
	}
	return count
}

// bareAlias parses an alias that has no AS before it, or returns "".
func (p *parser) bareAlias() string {
	switch string(p.keyword()) {
	case "FROM", "FINAL", "SAMPLE", "ARRAY", "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "PASTE", "NATURAL", "JOIN",
		"GLOBAL", "ANY", "ALL", "ASOF", "SEMI", "ANTI", "ONLY", "ON", "USING", "PREWHERE", "WHERE", "GROUP", "WITH",
		"HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET", "FETCH", "SETTINGS", "FORMAT", "UNION", "INTO",
		"NOT", "BETWEEN", "LIKE", "ILIKE", "INTERSECT", "EXCEPT", "FOR", "SELECT", "AS":
		return ""
	case "COMMENT": // ends the query of a view
		if p.peek(1).Kind == lex.String {
			return ""
		}
	case "LOCAL", "LOCK":
		if next := p.peek(1); next.Is("IN") || p.isJoinWord(next) {
			return ""
		}
	}
	if !p.token.IsName() {
		return ""
	}
	return p.next()
}

// looselyAliased parses an expression whose alias needs no AS.
func (p *parser) looselyAliased() Expr {
	e := p.aliased()
	if _, named := e.(*Aliased); named && p.source[p.previousEnd-1] != ')' {
		return e
	}
	if alias := p.bareAlias(); alias != "" {
		return withAlias(e, alias)
	}
	return e
}

// record returns what the tree has for a placeholder.
func (p *parser) record(placeholder *Placeholder) Expr {
	if p.placeholders = append(p.placeholders, placeholder); len(p.placeholders) <= len(p.values) {
		return p.values[len(p.placeholders)-1]
	}
	return placeholder
}

func (p *parser) positionalPlaceholder() Expr {
	p.next()
	p.positionals++
	return p.record(&Placeholder{Kind: Positional, Ordinal: p.positionals})
}

func (p *parser) numberedPlaceholder() Expr {
	ordinal, err := strconv.ParseInt(p.token.Text[1:], 10, 32)
	if err != nil || ordinal == 0 {
		p.expected("the number of an argument, counted from $1")
	}
	p.next()
	return p.record(&Placeholder{Kind: Numbered, Ordinal: int(ordinal)})
}

func (p *parser) typedPlaceholder() *Placeholder {
	p.next()
	name := p.expect(lex.Word, "the name of a parameter")
	p.expect(lex.Colon, `":" and a type`)
	placeholder := &Placeholder{Kind: Typed, Name: name, Type: p.typeText()}
	p.expect(lex.RightBrace, `"}"`)
	return placeholder
}

// afterAt parses the placeholder @name, or MySQL's variable @@name.
func (p *parser) afterAt() Expr {
	start := p.token.Pos
	p.next()
	if !p.accept(lex.At) {
		return p.record(&Placeholder{Kind: Named, Name: p.expect(lex.Word, "the name of an argument")})
	}
	name := p.name("the name of a variable")
	if p.accept(lex.Dot) { // after GLOBAL or SESSION
		name = p.name("the name of a variable")
	}
	return withAlias(call("globalVariable", stringLiteral(name)), p.textFrom(start))
}
