package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// comparison parses the right side of an operator at compareLevel.
func (p *parser) comparison(function string, left Expr) Expr {
	switch function {
	case "equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals":
		if (p.token.Is("ANY") || p.token.Is("SOME") || p.token.Is("ALL")) && p.peek(1).Kind == lex.LeftParen {
			return p.quantified(function, left)
		}
	case "like", "ilike", "notLike", "notILike":
		match := operation(function, left, p.above(compareLevel))
		if p.token.Is("ESCAPE") && p.peek(1).Kind == lex.String {
			p.next()
			match.Args = append(match.Args, stringLiteral(p.next()))
		}
		return match
	}
	return operation(function, left, p.above(compareLevel))
}

// quantified parses ANY, SOME or ALL of a subquery or an array.
func (p *parser) quantified(function string, left Expr) Expr {
	right := p.above(compareLevel)
	quantifier, ok := right.(*Call)
	if !ok || quantifier.Operator || len(quantifier.Args) != 1 {
		return operation(function, left, right)
	}
	all := strings.EqualFold(quantifier.Name, "all")
	if subquery, ok := quantifier.Args[0].(*Subquery); ok {
		return compareWithRows(function, all, left, subquery)
	}
	if strings.EqualFold(quantifier.Name, "any") { // the aggregate function
		return operation(function, left, right)
	}
	p.deepen()
	return compareWithElements(function, all, left, quantifier.Args[0])
}

func compareWithRows(function string, all bool, left Expr, rows *Subquery) Expr {
	reduce := func(aggregate string) Expr {
		return &Subquery{&Select{Columns: []Expr{call(aggregate, &Star{})}, From: &Table{Query: rows.Query}}}
	}
	switch {
	case function == "equals" && all:
		return operation("in", left, reduce("singleValueOrNull"))
	case function == "equals":
		return operation("in", left, rows)
	case function == "notEquals" && all:
		return operation("notIn", left, rows)
	case function == "notEquals":
		return operation("notIn", left, reduce("singleValueOrNull"))
	case strings.HasPrefix(function, "greater") == all:
		return operation(function, left, reduce("max"))
	}
	return operation(function, left, reduce("min"))
}

func compareWithElements(function string, all bool, left, array Expr) Expr {
	switch {
	case function == "equals" && !all:
		return call("has", array, left)
	case function == "notEquals" && all:
		return operation("not", call("has", array, left))
	}
	used := map[string]bool{}
	Walk(left, func(e Expr) bool {
		if name, ok := e.(*Ident); ok {
			used[name.Parts[0]] = true
		}
		return true
	})
	element := "_a"
	for used[element] { // it must not hide a column of the left side
		element += "_"
	}
	test := &Lambda{Params: []string{element}, Body: operation(function, left, ident(element))}
	if all {
		return call("arrayAll", test, array)
	}
	return call("arrayExists", test, array)
}
