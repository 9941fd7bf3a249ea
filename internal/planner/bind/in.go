package bind

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

type inKind struct{ negated, matchesNull bool }

var inFunctions = map[string]inKind{
	"in": {}, "globalIn": {}, "notIn": {negated: true}, "globalNotIn": {negated: true},
	"nullIn": {matchesNull: true}, "globalNullIn": {matchesNull: true},
	"notNullIn": {true, true}, "globalNotNullIn": {true, true},
}

func (k inKind) function() string {
	switch {
	case k.matchesNull && k.negated:
		return "notNullIn"
	case k.matchesNull:
		return "nullIn"
	case k.negated:
		return "notIn"
	}
	return "in"
}

// in binds x IN set. The function gets a list as one constant array of x's own type,
// less the members that no value of that type equals.
func (s *scope) in(call *parse.Call) (expr.Expr, error) {
	kind := inFunctions[call.Name]
	kind.matchesNull = kind.matchesNull || s.env.Settings.TransformNullIn
	left, err := s.expr(call.Args[0])
	if err != nil {
		return nil, err
	}
	if query := s.setQuery(call.Args[1]); query != nil {
		found, err := s.inSubquery(kind, left, query)
		if err != nil {
			return nil, err
		}
		return expr.WithoutLowCardinality(found), nil // to ClickHouse a subquery's set is no constant
	}
	set := s.newSet(left.Type(), kind.matchesNull)
	wasPrecise := s.binder.precise
	s.binder.precise = hasFractions(left)
	members, err := s.setMembers(call.Args[1], left.Type())
	s.binder.precise = wasPrecise
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(members, func(e expr.Expr) bool { return len(expr.Columns(e)) > 0 }) {
		return s.inVarying(kind, left, members)
	}
	for _, member := range members {
		if err := set.addConstant(member); err != nil {
			return nil, fmt.Errorf("%s IN %s: %w", left.Type(), member.Type(), err)
		}
	}
	return s.apply(kind.function(), left, set.constant())
}

// setQuery returns the query that the right side of IN is, or that reads the table it names.
func (s *scope) setQuery(e parse.Expr) parse.Query {
	switch e := e.(type) {
	case *parse.Subquery:
		return e.Query
	case *parse.Aliased:
		return s.setQuery(e.Expr)
	case *parse.Ident:
		if a, _ := s.findAlias(e.Parts[0]); a != nil && len(e.Parts) == 1 {
			if subquery, ok := a.syntax.(*parse.Subquery); ok {
				return subquery.Query
			}
		}
		if _, err := s.ident(e.Parts); err != nil && len(e.Parts) <= 2 {
			name := parse.TableName{Table: e.Parts[len(e.Parts)-1]}
			if len(e.Parts) == 2 {
				name.Database = e.Parts[0]
			}
			return selectAll(&parse.Table{Name: name})
		}
	}
	return nil
}

func selectAll(table *parse.Table) *parse.Select {
	return &parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: table}
}

// setMembers binds the right side of IN. A list's items are bound one by one, since they
// need no common type. In (a, b) IN (1, 2) the list is the one member.
func (s *scope) setMembers(e parse.Expr, left *types.Type) ([]expr.Expr, error) {
	if placeholder, ok := e.(*parse.Placeholder); ok {
		var err error
		if e, err = s.setArgument(placeholder, left); err != nil {
			return nil, err
		}
	}
	if list, ok := e.(*parse.Call); ok && (list.Name == "tuple" || list.Name == "array") {
		items, err := s.list(list.Args)
		if err != nil || listsMembers(list.Name, typesOf(items), left.Bare()) {
			return items, err
		}
	}
	whole, err := s.expr(e)
	return []expr.Expr{whole}, err
}

func listsMembers(brackets string, items []*types.Type, left *types.Type) bool {
	if (brackets == "array") != (left.Kind == types.KindArray) || brackets == "tuple" && len(items) != len(left.Elems) {
		return true // it cannot be one value of left's type
	}
	return slices.ContainsFunc(items, func(item *types.Type) bool { return nesting(item) >= nesting(left) })
}

// nesting returns how deeply arrays and tuples nest in a type.
func nesting(t *types.Type) (depth int) {
	if t = t.Bare(); t.Kind != types.KindArray && t.Kind != types.KindTuple {
		return 0
	}
	for _, elem := range t.Elems {
		depth = max(depth, nesting(elem))
	}
	return depth + 1
}

// inVarying binds an IN whose members differ from row to row.
func (s *scope) inVarying(kind inKind, left expr.Expr, members []expr.Expr) (expr.Expr, error) {
	array := members[0]
	var err error
	if len(members) > 1 || array.Type().Kind != types.KindArray || nesting(array.Type()) <= nesting(left.Type()) {
		if array, err = s.apply("array", members...); err != nil {
			return nil, err
		}
	}
	found, err := s.apply("has", array, left)
	if err != nil {
		return nil, err
	}
	return s.finishIn(kind, left, found)
}

// finishIn turns whether a value was found into the result of IN or NOT IN, which is NULL for NULL.
func (s *scope) finishIn(kind inKind, left, found expr.Expr) (_ expr.Expr, err error) {
	if kind.negated {
		found, err = s.apply("not", found)
	}
	if err != nil || kind.matchesNull || !left.Type().IsNullable() {
		return found, err
	}
	isNull, err := s.apply("isNull", left)
	if err != nil {
		return nil, err
	}
	return s.apply("if", isNull, expr.Null(), found)
}
