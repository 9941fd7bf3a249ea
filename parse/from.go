package parse

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

var (
	joinKinds = [...]string{
		InnerJoin: "INNER", LeftJoin: "LEFT", RightJoin: "RIGHT", FullJoin: "FULL",
		CrossJoin: "CROSS", CommaJoin: ",", PasteJoin: "PASTE",
	}
	strictnesses = [...]string{
		AllMatches: "ALL", AnyMatch: "ANY", AsofMatch: "ASOF", SemiMatch: "SEMI", AntiMatch: "ANTI",
	}
)

func (p *parser) from() Source {
	outer := p.enter()
	var source Source = p.table()
	for {
		switch left := p.word("LEFT", "ARRAY", "JOIN"); {
		case left || p.word("ARRAY", "JOIN") || p.word("INNER", "ARRAY", "JOIN"):
			p.deepen()
			source = &ArrayJoin{Source: source, Left: left, Arrays: commaList(p, p.looselyAliased)}
		case p.accept(lex.Comma):
			p.deepen()
			source = &Join{Left: source, Right: p.table(), Kind: CommaJoin}
		case p.isJoinWord(&p.token):
			p.deepen()
			source = p.join(source)
		default:
			p.leave(outer)
			return source
		}
	}
}

func (p *parser) isJoinWord(token *lex.Token) bool {
	if token.Kind != lex.Word {
		return false
	}
	switch string(p.toUpper(token.Text)) {
	case "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "PASTE", "NATURAL", "GLOBAL", "LOCAL",
		"ALL", "ANY", "ASOF", "SEMI", "ANTI", "ONLY":
		return true
	}
	return false
}

func (p *parser) join(left Source) *Join {
	join := p.joinWords()
	join.Left, join.Right = left, p.table()
	switch {
	case join.Kind == CrossJoin || join.Kind == PasteJoin || join.Natural:
	case p.expectOneOf("ON", "USING") == "ON":
		join.On = p.aliased()
	case p.token.Kind == lex.LeftParen:
		join.Using = parenList(p, p.aliased)
	default:
		join.Using = commaList(p, p.aliased)
	}
	return join
}

// joinWords parses the words up to and including JOIN, in any order.
func (p *parser) joinWords() *Join {
	join, hasKind, pos := &Join{}, false, p.token.Pos
	for !p.word("JOIN") {
		kind, strictness := slices.IndexFunc(joinKinds[:], p.token.Is), slices.IndexFunc(strictnesses[:], p.token.Is)
		if p.token.Is("ONLY") {
			strictness = int(AntiMatch)
		}
		switch {
		case kind >= 0 && !hasKind:
			join.Kind, hasKind = JoinKind(kind), true
		case strictness >= 0 && join.Strictness == DefaultStrictness:
			join.Strictness = Strictness(strictness)
		case p.token.Is("GLOBAL"):
			join.Global = true
		case p.token.Is("NATURAL"):
			join.Natural = true
		case p.token.Is("LOCAL"):
		case p.token.Is("OUTER") && (join.Kind == LeftJoin || join.Kind == RightJoin || join.Kind == FullJoin):
		default:
			p.expected("JOIN")
		}
		p.next()
	}
	filters := join.Strictness == SemiMatch || join.Strictness == AntiMatch
	switch {
	case filters && !hasKind:
		join.Kind = LeftJoin
	case filters && join.Kind != LeftJoin && join.Kind != RightJoin:
		p.failAt(pos, "a SEMI or ANTI join must be LEFT or RIGHT")
	case join.Strictness != DefaultStrictness && (join.Kind == CrossJoin || join.Kind == PasteJoin):
		p.failAt(pos, "a %s join cannot be %s", joinKinds[join.Kind], strictnesses[join.Strictness])
	}
	return join
}

func (p *parser) table() *Table {
	table := p.bareTable()
	if p.word("AS") {
		table.Alias = p.name("an alias")
	} else {
		table.Alias = p.bareAlias()
	}
	if p.token.Kind == lex.LeftParen && (table.Alias != "" || table.Query != nil) {
		table.Columns = parenList(p, p.columnName)
	}
	table.Final = p.word("FINAL")
	if p.word("SAMPLE") {
		table.Sample = &Sample{Size: p.ratio()}
		if p.word("OFFSET") {
			table.Sample.Offset = p.ratio()
		}
	}
	return table
}

// bareTable parses a table's name, a subquery or a table function.
func (p *parser) bareTable() *Table {
	if p.token.Kind == lex.LeftParen {
		return &Table{Query: p.singleQuery()}
	}
	name := p.tableName()
	if p.token.Kind != lex.LeftParen {
		return &Table{Name: name}
	}
	function := call(name.Table)
	p.arguments(function)
	p.tableFunctions = append(p.tableFunctions, function)
	return &Table{Name: TableName{Database: name.Database}, Function: function}
}

func (p *parser) ratio() Expr {
	term := func() Expr {
		if p.token.Kind == lex.Number {
			return numberLiteral(p.number())
		}
		pos := p.token.Pos
		placeholder, ok := p.above(postfixLevel).(*Placeholder)
		if !ok {
			p.failAt(pos, "SAMPLE takes a number or a fraction")
		}
		return placeholder
	}
	ratio := term()
	if p.accept(lex.Slash) {
		return operation("divide", ratio, term())
	}
	return ratio
}
