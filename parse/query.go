package parse

import "github.com/mergetree/mergetree/internal/base/lex"

// atQuery reports whether a query without parentheses comes next.
func (p *parser) atQuery() bool {
	switch string(p.keyword()) {
	case "SELECT":
		return true
	case "WITH", "FROM":
		return p.precedesOperand()
	case "EXPLAIN":
		if next := p.peek(1); next.Kind == lex.Word && !p.endsExpression(next) && !next.Is("NOT") {
			p.unsupported("EXPLAIN as a subquery")
		}
	}
	return false
}

func (p *parser) atSetOperator() bool {
	return p.token.Is("UNION") || p.token.Is("EXCEPT") || p.token.Is("INTERSECT")
}

func (p *parser) query() Query {
	outer := p.enter()
	query := p.unions(p.intersections(p.singleQuery()))
	p.leave(outer)
	return query
}

func (p *parser) singleQuery() Query {
	if !p.accept(lex.LeftParen) {
		return p.selectQuery()
	}
	query := p.query()
	p.close()
	return query
}

// unions applies to left the UNION and EXCEPT operators that follow it.
func (p *parser) unions(left Query) Query {
	var chain *SetOperation
	for {
		operator := Union
		if p.word("EXCEPT") {
			operator = Except
		} else if !p.word("UNION") {
			return left
		}
		chain = p.extend(chain, left, operator)
		outer := p.enter()
		chain.Queries = append(chain.Queries, p.intersections(p.singleQuery()))
		p.leave(outer)
		left = chain
	}
}

func (p *parser) intersections(left Query) Query {
	var chain *SetOperation
	for p.word("INTERSECT") {
		chain = p.extend(chain, left, Intersect)
		chain.Queries = append(chain.Queries, p.singleQuery())
		left = chain
	}
	return left
}

// extend parses a quantifier, and returns the operation that the next query is to join:
// chain if it has the same operator, and otherwise a new one that begins with left.
func (p *parser) extend(chain *SetOperation, left Query, operator SetOperator) *SetOperation {
	quantifier := Unquantified
	if p.word("ALL") {
		quantifier = All
	} else if p.word("DISTINCT") {
		quantifier = Distinct
	}
	if chain != nil && chain.Operator == operator && chain.Quantifier == quantifier {
		return chain
	}
	p.deepen()
	return &SetOperation{Operator: operator, Quantifier: quantifier, Queries: []Query{left}}
}

func (p *parser) selectQuery() *Select {
	s := &Select{}
	if p.word("WITH") {
		s.Recursive = p.token.Is("RECURSIVE") && p.precedesOperand() && p.word("RECURSIVE")
		for more := true; more; more = p.accept(lex.Comma) && !p.token.Is("SELECT") {
			s.With = append(s.With, p.with())
		}
	}
	if p.word("FROM") {
		s.From = p.from()
	}
	if !p.atQuery() || !p.word("SELECT") { // atQuery refuses EXPLAIN by name
		p.expected("SELECT")
	}
	p.selectModifiers(s)
	for more := true; more; more = p.accept(lex.Comma) && !p.afterTrailingComma() {
		s.Columns = append(s.Columns, p.looselyAliased())
	}
	if s.From == nil && p.word("FROM") {
		s.From = p.from()
	}
	s.Prewhere = p.clause("PREWHERE")
	s.Where = p.clause("WHERE")
	p.grouping(s)
	s.Having = p.clause("HAVING")
	if p.word("WINDOW") {
		s.Windows = commaList(p, p.namedWindow)
	}
	s.Qualify = p.clause("QUALIFY")
	p.ordering(s)
	p.limits(s)
	s.Settings = p.settingsClause()
	if s.Lock = p.lock(); s.Settings == nil {
		s.Settings = p.settingsClause()
	}
	return s
}

// clause parses the keyword and an expression, or returns nil.
func (p *parser) clause(keyword string) Expr {
	if !p.word(keyword) {
		return nil
	}
	return p.aliased()
}

func (p *parser) with() With {
	pos := p.token.Pos
	e := p.expr()
	if !p.word("AS") {
		if aliased, ok := e.(*Aliased); ok { // WITH (1 AS a)
			return With{Name: aliased.Name, Expr: aliased.Expr}
		}
		return With{Expr: e}
	}
	if p.token.Is("MATERIALIZED") && p.peek(1).Kind == lex.LeftParen {
		p.next()
	}
	if p.token.Kind != lex.LeftParen {
		named := withAlias(e, p.name("a name, or a query in parentheses"))
		return With{Name: named.Name, Expr: named.Expr}
	}
	head := []Expr{e}
	if function, ok := e.(*Call); ok && !function.Operator {
		head = append([]Expr{ident(function.Name)}, function.Args...)
	}
	names, ok := simpleNames(head)
	if !ok {
		p.failAt(pos, "expected a name for the query after AS")
	}
	with := With{Name: names[0], Query: p.singleQuery()}
	if len(names) > 1 {
		with.Columns = names[1:]
	}
	return with
}

// selectModifiers parses what may stand between SELECT and the columns.
func (p *parser) selectModifiers(s *Select) {
	switch {
	case p.token.Is("DISTINCT") && p.peek(1).Is("ON") && p.peek(2).Kind == lex.LeftParen:
		p.expectWord("DISTINCT", "ON")
		p.open()
		s.LimitBy = &LimitBy{Limit: numberLiteral("1"), Keys: commaList(p, p.aliased)}
		p.close()
	case p.word("DISTINCT"):
		s.Distinct = true
	case p.token.Is("ALL") && p.precedesOperand():
		p.next()
	}
	if p.token.Is("TOP") && (p.peek(1).Kind == lex.Number || p.peek(1).Kind == lex.LeftParen) {
		p.next()
		s.Limit = p.operand()
		s.WithTies = p.word("WITH", "TIES")
	}
}

// afterTrailingComma reports whether the list of columns has ended. A column may be called from.
func (p *parser) afterTrailingComma() bool {
	if p.token.Is("FROM") {
		next := p.peek(1)
		return (next.IsName() || next.Kind == lex.LeftParen || next.Kind == lex.LeftBrace) && !p.endsExpression(next)
	}
	return p.atStatementEnd() || p.token.Kind == lex.RightParen
}

func (p *parser) namedWindow() NamedWindow {
	name := p.name("the name of a window")
	p.expectWord("AS")
	return NamedWindow{Name: name, Window: p.window()}
}

func (p *parser) lock() string {
	if p.word("LOCK", "IN", "SHARE", "MODE") {
		return "SHARE"
	}
	if !p.word("FOR") {
		return ""
	}
	mode := p.expectOneOf("UPDATE", "SHARE")
	if p.word("OF") {
		commaList(p, p.tableName)
	}
	if !p.word("NOWAIT") {
		p.word("SKIP", "LOCKED")
	}
	return mode
}
