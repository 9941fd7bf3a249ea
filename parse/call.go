package parse

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// afterFunctionName parses a call from its opening parenthesis.
func (p *parser) afterFunctionName(name string, bare bool) Expr {
	if bare {
		if e := p.specialForm(name); e != nil {
			return e
		}
	}
	function := &Call{Name: name}
	p.arguments(function)
	if p.token.Kind == lex.LeftParen {
		function.Params, function.Args = append([]Expr{}, function.Args...), nil
		p.arguments(function)
	}
	if p.token.Kind != lex.Word {
		return function
	}
	p.nullTreatment(function)
	p.filter(function)
	p.nullTreatment(function)
	if p.word("OVER") {
		if p.token.Kind == lex.LeftParen {
			function.Over = p.window()
		} else {
			function.Over = &Window{Base: p.name("a window"), Bare: true}
		}
	}
	return function
}

func (p *parser) arguments(function *Call) {
	p.open()
	if (p.token.Is("DISTINCT") || p.token.Is("ALL")) && p.precedesOperand() {
		function.Distinct = p.token.Is("DISTINCT")
		p.next()
	}
	for p.token.Kind != lex.RightParen {
		beginsWithName := p.token.IsName()
		arg := p.queryOrExpr()
		if lambda, ok := arg.(*Lambda); ok && beginsWithName {
			if params, ok := simpleNames(function.Args); ok { // f(x, y -> x + y, ...)
				lambda.Params, function.Args = append(params, lambda.Params...), nil
			}
		}
		if function.Args = append(function.Args, arg); !p.accept(lex.Comma) {
			break
		}
	}
	p.nullTreatment(function)
	p.expect(lex.RightParen, `"," or ")"`)
}

func (p *parser) nullTreatment(function *Call) {
	if p.word("RESPECT", "NULLS") {
		function.Nulls = RespectNulls
	} else if p.word("IGNORE", "NULLS") {
		function.Nulls = IgnoreNulls
	}
}

// filter turns FILTER (WHERE condition) into the combinator If.
func (p *parser) filter(function *Call) {
	if !p.token.Is("FILTER") || p.peek(1).Kind != lex.LeftParen {
		return
	}
	p.next()
	p.open()
	p.expectWord("WHERE")
	if function.Distinct { // the order of the combinators decides whether the condition is deduplicated
		function.Name, function.Distinct = function.Name+"Distinct", false
	}
	function.Name += "If"
	function.Args = append(slices.DeleteFunc(function.Args, isPlainStar), p.aliased())
	p.close()
}

func isPlainStar(e Expr) bool {
	star, ok := e.(*Star)
	return ok && star.Qualifier == nil && star.Pattern == nil && star.Columns == nil && star.Transformers == nil
}

// window parses a window's definition in parentheses.
func (p *parser) window() *Window {
	p.open()
	window := &Window{}
	switch string(p.keyword()) {
	case "PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS":
	default:
		if p.token.IsName() {
			window.Base = p.next()
		}
	}
	if p.word("PARTITION") {
		p.expectWord("BY")
		window.PartitionBy = commaList(p, p.aliased)
	}
	if p.word("ORDER") {
		p.expectWord("BY")
		window.OrderBy = commaList(p, p.orderItem)
	}
	if unit := slices.Index(frameUnits[:], p.oneOf(frameUnits[:]...)); unit >= 0 {
		window.Frame = p.frame(FrameUnit(unit))
	}
	p.close()
	return window
}

var frameUnits = [...]string{RangeFrame: "RANGE", RowsFrame: "ROWS", GroupsFrame: "GROUPS"}

func (p *parser) frame(unit FrameUnit) *Frame {
	pos := p.token.Pos
	between := p.word("BETWEEN")
	frame := &Frame{Unit: unit, Start: p.bound(), End: Bound{Kind: CurrentRow}}
	if between {
		p.expectWord("AND")
		frame.End = p.bound()
	}
	if frame.Start.Kind == UnboundedFollowing || frame.End.Kind == UnboundedPreceding {
		p.failAt(pos, "a frame can neither start at UNBOUNDED FOLLOWING nor end at UNBOUNDED PRECEDING")
	}
	return frame
}

func (p *parser) bound() Bound {
	switch {
	case p.word("CURRENT", "ROW"):
		return Bound{Kind: CurrentRow}
	case p.word("UNBOUNDED", "PRECEDING"):
		return Bound{Kind: UnboundedPreceding}
	case p.word("UNBOUNDED", "FOLLOWING"):
		return Bound{Kind: UnboundedFollowing}
	}
	offset := p.expr()
	if p.expectOneOf("PRECEDING", "FOLLOWING") == "PRECEDING" {
		return Bound{Preceding, offset}
	}
	return Bound{Following, offset}
}
