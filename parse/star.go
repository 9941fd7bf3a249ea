package parse

import "github.com/mergetree/mergetree/internal/base/lex"

// columnsMatcher parses what follows the word COLUMNS.
func (p *parser) columnsMatcher(qualifier []string) Expr {
	star := &Star{Qualifier: qualifier}
	p.open()
	if p.token.Kind == lex.String {
		star.Pattern = new(p.next())
	} else {
		star.Columns = commaList(p, func() *Ident {
			pos := p.token.Pos
			column, ok := p.expr().(*Ident)
			if !ok {
				p.failAt(pos, "COLUMNS takes a regular expression or a list of names")
			}
			return column
		})
	}
	p.close()
	return p.transformers(star)
}

func (p *parser) transformers(star *Star) Expr {
	if p.token.Is("LIKE") || p.token.Is("ILIKE") {
		p.unsupported("* LIKE; use COLUMNS with a regular expression")
	}
	for {
		var transformer Transformer
		switch {
		case p.token.Is("EXCEPT") && !p.exceptsQuery():
			transformer = p.exceptColumns()
		case p.word("REPLACE"):
			transformer = Transformer{Kind: ReplaceColumns, Strict: p.word("STRICT")}
			transformer.Replacements = oneOrList(p, p.replacement)
		case p.word("APPLY"):
			transformer = Transformer{Kind: ApplyToColumns, Function: p.applied()}
		default:
			return star
		}
		star.Transformers = append(star.Transformers, transformer)
	}
}

// oneOrList parses one element, or one or more in parentheses.
func oneOrList[T any](p *parser, element func() T) []T {
	if !p.accept(lex.LeftParen) {
		return []T{element()}
	}
	list := commaList(p, element)
	p.close()
	return list
}

// exceptsQuery reports whether the EXCEPT after a star is the set operator.
func (p *parser) exceptsQuery() bool {
	next := p.peek(1)
	if next.Kind == lex.LeftParen {
		next = p.peek(2)
	} else if next.Is("ALL") || next.Is("DISTINCT") {
		return true
	}
	return next.Is("SELECT") || next.Is("WITH") || next.Kind == lex.LeftParen
}

func (p *parser) exceptColumns() Transformer {
	p.next()
	except := Transformer{Kind: ExceptColumns, Strict: p.word("STRICT")}
	switch {
	case p.token.Kind == lex.String:
		except.Pattern = new(p.next())
	case p.token.Kind == lex.LeftParen && p.peek(1).Kind == lex.String:
		p.next()
		except.Pattern = new(p.next())
		p.close()
	default:
		except.Names = oneOrList(p, p.columnName)
	}
	return except
}

func (p *parser) replacement() *Aliased {
	e := p.expr()
	p.expectWord("AS")
	return &Aliased{Expr: e, Name: p.name("the name of a column")}
}

// applied parses the function after APPLY.
func (p *parser) applied() Expr {
	enclosed := p.accept(lex.LeftParen)
	var function Expr
	if p.token.IsName() && p.peek(1).Kind == lex.Arrow {
		param := p.next()
		p.next()
		function = &Lambda{Params: []string{param}, Body: p.expr()}
	} else {
		named := call(p.name("a function"))
		if p.accept(lex.LeftParen) {
			named.Params = p.elements(nil, lex.RightParen)
		}
		function = named
	}
	if enclosed {
		p.close()
	}
	return function
}
