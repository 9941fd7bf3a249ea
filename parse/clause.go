package parse

import "github.com/mergetree/mergetree/internal/base/lex"

func (p *parser) grouping(s *Select) {
	if p.word("GROUP") {
		p.expectWord("BY")
		s.GroupBy = p.groupBy()
	}
	for p.token.Is("WITH") {
		p.next()
		if p.word("TOTALS") {
			s.WithTotals = true
			continue
		}
		if s.GroupBy == nil || s.GroupBy.Kind != GroupPlain {
			p.expected("TOTALS")
		}
		s.GroupBy.Kind = GroupCube
		if p.expectOneOf("ROLLUP", "CUBE", "TOTALS") == "ROLLUP" {
			s.GroupBy.Kind = GroupRollup
		}
	}
}

func (p *parser) groupBy() *GroupBy {
	switch {
	case p.allKeys():
		return &GroupBy{All: true}
	case p.word("GROUPING", "SETS"):
		p.open()
		sets := commaList(p, func() []Expr {
			set := p.aliased()
			if tuple, ok := set.(*Call); ok && tuple.Name == "tuple" && tuple.Operator {
				return tuple.Args
			}
			return []Expr{set}
		})
		p.close()
		return &GroupBy{Kind: GroupSets, Sets: sets}
	case (p.token.Is("ROLLUP") || p.token.Is("CUBE")) && p.peek(1).Kind == lex.LeftParen:
		group := &GroupBy{Kind: GroupCube}
		if p.oneOf("ROLLUP", "CUBE") == "ROLLUP" {
			group.Kind = GroupRollup
		}
		p.open()
		group.Keys = commaList(p, p.aliased)
		p.close()
		return group
	}
	return &GroupBy{Keys: commaList(p, p.aliased)}
}

// allKeys passes the ALL after BY, unless it begins a list or an expression.
func (p *parser) allKeys() bool {
	if !p.token.Is("ALL") {
		return false
	}
	next := p.peek(1).Kind
	return (next == lex.Word || next == lex.EOF || next == lex.Semicolon || next == lex.RightParen) && p.word("ALL")
}

func (p *parser) ordering(s *Select) {
	if !p.word("ORDER") {
		return
	}
	p.expectWord("BY")
	bareAll := p.token.Is("ALL")
	s.OrderBy = commaList(p, p.orderItem)
	if name, ok := s.OrderBy[0].Expr.(*Ident); ok && bareAll && len(s.OrderBy) == 1 && len(name.Parts) == 1 {
		s.OrderBy[0].Expr = nil
	}
	if !p.word("INTERPOLATE") {
		return
	}
	s.Interpolate = []Interpolation{}
	if p.token.Kind == lex.LeftParen {
		s.Interpolate = parenList(p, func() Interpolation {
			return Interpolation{Column: p.columnName(), Expr: p.clause("AS")}
		})
	}
}

func (p *parser) descending() bool {
	direction := p.oneOf("ASC", "DESC", "ASCENDING", "DESCENDING")
	return direction != "" && direction[0] == 'D'
}

func (p *parser) orderItem() OrderItem {
	item := OrderItem{Expr: p.aliased()}
	item.Collation = p.collation()
	item.Descending = p.descending()
	if p.word("NULLS") {
		item.NullsFirst = p.expectOneOf("FIRST", "LAST") == "FIRST"
	}
	if item.Collation == "" {
		item.Collation = p.collation()
	}
	if p.word("WITH", "FILL") {
		item.Fill = &Fill{From: p.clause("FROM"), To: p.clause("TO"), Step: p.clause("STEP"), Staleness: p.clause("STALENESS")}
	}
	return item
}

func (p *parser) collation() string {
	if !p.word("COLLATE") {
		return ""
	}
	return p.expect(lex.String, "a locale in quotes")
}

func (p *parser) limits(s *Select) {
	for p.token.Is("LIMIT") && s.Limit == nil {
		pos := p.token.Pos
		p.next()
		limit, offset := p.aliased(), Expr(nil)
		if p.accept(lex.Comma) {
			limit, offset = p.aliased(), limit
		} else {
			offset = p.offset()
		}
		if !p.word("BY") {
			s.Limit, s.Offset, s.WithTies = limit, offset, p.word("WITH", "TIES")
			break
		}
		if s.LimitBy != nil {
			p.failAt(pos, "a query can have only one LIMIT BY or DISTINCT ON")
		}
		s.LimitBy = &LimitBy{Limit: limit, Offset: offset, All: p.allKeys()}
		if !s.LimitBy.All {
			s.LimitBy.Keys = commaList(p, p.aliased)
		}
	}
	if s.Offset == nil {
		s.Offset = p.offset()
	}
	if s.Limit == nil && p.word("FETCH") {
		p.expectOneOf("FIRST", "NEXT")
		if s.Limit = numberLiteral("1"); p.oneOf("ROW", "ROWS") == "" {
			s.Limit = p.aliased()
			p.expectOneOf("ROW", "ROWS")
		}
		if s.WithTies = p.word("WITH", "TIES"); !s.WithTies {
			p.expectWord("ONLY")
		}
	}
	if s.WithTies && s.OrderBy == nil {
		p.failAt(p.previousEnd, "WITH TIES needs ORDER BY")
	}
}

func (p *parser) offset() Expr {
	offset := p.clause("OFFSET")
	if offset != nil {
		p.oneOf("ROW", "ROWS")
	}
	return offset
}

func (p *parser) settingsClause() []Setting {
	if !p.word("SETTINGS") {
		return nil
	}
	return commaList(p, p.setting)
}

func (p *parser) setting() Setting {
	if !p.token.IsName() {
		p.expected("the name of a setting")
	}
	setting := Setting{Name: p.columnName()}
	switch {
	case !p.accept(lex.Equal):
		setting.Value = &Literal{Kind: Bool, Text: "true"}
	case p.word("DEFAULT"):
	default:
		outer := p.enter()
		setting.Value = p.operand() // no operators, so that EXPLAIN x = 1 can go on with anything
		p.leave(outer)
	}
	return setting
}
