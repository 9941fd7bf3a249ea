package parse

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// specialForm parses, from its opening parenthesis, a call that has a grammar of its own.
// For any other function it returns nil.
func (p *parser) specialForm(name string) Expr {
	switch string(p.toUpper(name)) {
	case "CAST":
		return p.cast()
	case "COLUMNS":
		return p.columnsMatcher(nil)
	case "EXISTS":
		p.open()
		return p.rest("exists", &Subquery{p.query()})
	case "EXTRACT":
		return p.extract()
	case "SUBSTRING":
		return p.keywordArguments("substring", "FROM", "FOR")
	case "OVERLAY":
		return p.keywordArguments("overlay", "PLACING", "FROM", "FOR")
	case "OVERLAYUTF8":
		return p.keywordArguments("overlayUTF8", "PLACING", "FROM", "FOR")
	case "GROUPING":
		return p.keywordArguments("grouping")
	case "POSITION":
		return p.position()
	case "TRIM":
		return p.trim()
	case "LTRIM":
		return p.keywordArguments("trimLeft")
	case "RTRIM":
		return p.keywordArguments("trimRight")
	case "DATEADD", "DATE_ADD", "TIMESTAMPADD", "TIMESTAMP_ADD":
		return p.dateShift("plus")
	case "DATESUB", "DATE_SUB", "TIMESTAMPSUB", "TIMESTAMP_SUB":
		return p.dateShift("minus")
	case "DATEDIFF", "DATE_DIFF", "TIMESTAMPDIFF", "TIMESTAMP_DIFF":
		return p.dateDiff()
	}
	return nil
}

// rest makes a call of the arguments parsed so far and those that follow a comma.
func (p *parser) rest(function string, args ...Expr) *Call {
	if p.accept(lex.Comma) {
		return call(function, p.elements(args, lex.RightParen)...)
	}
	p.close()
	return call(function, args...)
}

// keywordArguments parses arguments that keywords may separate instead of commas.
func (p *parser) keywordArguments(function string, separators ...string) Expr {
	p.open()
	args := []Expr{p.argumentBefore(separators...)}
	for _, separator := range separators {
		if !p.word(separator) && !p.accept(lex.Comma) {
			break
		}
		args = append(args, p.argumentBefore(separators...))
	}
	return p.rest(function, args...)
}

// argumentBefore parses an argument, whose alias may be any name but the separators.
func (p *parser) argumentBefore(separators ...string) Expr {
	e := p.aliased()
	if slices.ContainsFunc(separators, p.token.Is) {
		return e
	}
	if alias := p.bareAlias(); alias != "" {
		return withAlias(e, alias)
	}
	return e
}

func (p *parser) cast() Expr {
	p.open()
	value := p.expr()
	if after := p.peek(2); p.token.Is("AS") && (after.Is("AS") || after.Kind == lex.Comma) {
		p.next()
		value = withAlias(value, p.name("an alias"))
	} else if alias := p.bareAlias(); alias != "" {
		value = withAlias(value, alias)
	}
	if p.word("AS") {
		return p.rest("CAST", value, stringLiteral(p.typeText()))
	}
	p.expect(lex.Comma, `AS or ","`)
	return p.rest("CAST", value, p.looselyAliased())
}

func (p *parser) position() Expr {
	p.open()
	outer, start := p.enter(), span{p.token.Pos, p.repeated}
	first := p.above(compareLevel)
	if !p.token.Is("IN") {
		first = p.climb(first, start, noLevel)
	}
	p.leave(outer)
	if p.word("AS") {
		first = withAlias(first, p.name("an alias"))
	}
	if p.word("IN") {
		return p.rest("position", p.looselyAliased(), first)
	}
	return p.rest("position", first)
}

func (p *parser) trim() Expr {
	if side := p.peek(1); !side.Is("BOTH") && !side.Is("LEADING") && !side.Is("TRAILING") ||
		p.peek(2).Kind == lex.RightParen || p.peek(2).Kind == lex.Comma {
		return p.keywordArguments("trimBoth")
	}
	p.open()
	function := "trimBoth"
	switch p.oneOf("BOTH", "LEADING", "TRAILING") {
	case "LEADING":
		function = "trimLeft"
	case "TRAILING":
		function = "trimRight"
	}
	if p.word("FROM") {
		return p.rest(function, p.looselyAliased())
	}
	characters := p.looselyAliased()
	p.expectWord("FROM")
	return p.rest(function, p.looselyAliased(), characters)
}
