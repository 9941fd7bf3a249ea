package bind

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A nested is a subquery in an expression.
type nested struct {
	*Query
	*correlation
	// text tells it from the other subqueries of its SELECT.
	text string
}

func (s *scope) nested(syntax parse.Query) (*nested, error) {
	b, n := s.binder, &nested{correlation: new(correlation)}
	inner := &scope{binder: b, env: s.env, parent: s, block: s.block, correlation: n.correlation}
	given := len(b.given)
	query, err := b.declaring(func() (*Query, error) { return inner.query(syntax) })
	if err != nil {
		return nil, err
	}
	n.Query, n.text = query, parse.Format(&parse.Subquery{Query: syntax})
	for _, argument := range b.given[given:] {
		n.text += "\x00" + parse.Format(argument)
	}
	if with, ok := query.Node.(*plan.With); ok && n.isCorrelated() { // it becomes a part of the outer plan
		query.Node = with.Input
		b.declared.Subqueries, b.declared.Tables = append(b.declared.Subqueries, with.Subqueries...), append(b.declared.Tables, with.Tables...)
	}
	return n, nil
}

// rowOf returns the one column of a query, or the tuple of several.
func (s *scope) rowOf(query *Query) (expr.Expr, error) {
	columns := query.Node.Columns()
	if len(columns) == 1 {
		return columns[0], nil
	}
	return s.apply("tuple", expr.List(columns)...)
}

func project(input plan.Node, value expr.Expr) *plan.Project {
	node := plan.Select(input, nil)
	node.Add(value)
	return node
}

func limit(input plan.Node, count uint64) plan.Node {
	return &plan.Limit{Unary: plan.Unary{Input: input}, Count: count}
}

func (s *scope) scalarSubquery(syntax parse.Query) (expr.Expr, error) {
	query, err := s.nested(syntax)
	if err != nil {
		return nil, err
	}
	value, err := s.rowOf(query.Query)
	if err != nil {
		return nil, err
	}
	if query.isCorrelated() {
		return s.correlatedScalar(query, value)
	}
	t, names := value.Type(), query.Names
	if len(names) > 1 && len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
		t = types.NamedTuple(names, t.Elems)
	} else if t.CanBeNullable() {
		t = types.Nullable(t)
	}
	only, isOneRow := singleRow(query.Node, value)
	switch certain := isOneRow && only.condition == nil; {
	case certain && only.groups == nil && len(expr.Columns(only.value)) == 0 && !expr.IsVolatile(only.value) && !expr.HasSlots(only.value):
		return expr.Cast(s.env, only.value, t)
	case certain || t.IsNullable() || !t.OrNull().IsNullable():
		return s.slot(query.text, plan.Scalar, project(limit(query.Node, 2), value), t)
	}
	return s.tupleOrNull(project(limit(query.Node, 2), value), t)
}

// tupleOrNull runs a query now, since its type is Nullable only if it has no row.
func (s *scope) tupleOrNull(query plan.Node, t *types.Type) (expr.Expr, error) {
	own := query.Columns()[0].Type()
	batches, err := s.binder.Run(query)
	if err != nil {
		return nil, err
	}
	switch values := concat(own, batches); values.Len() {
	case 0:
		return expr.NewConst(own.OrNull(), vector.Default(own.OrNull())), nil
	case 1:
		return expr.NewConst(t, values), nil
	}
	return nil, errors.New(plan.ManyRows)
}

func (s *scope) exists(call *parse.Call) (expr.Expr, error) {
	argument, ok := call.Args[0].(*parse.Subquery)
	if !ok {
		return nil, errors.New("EXISTS takes a subquery")
	}
	query, err := s.nested(argument.Query)
	if err != nil {
		return nil, err
	}
	if query.isCorrelated() {
		return s.correlatedExists(query)
	}
	found, err := s.slot("EXISTS "+query.text, plan.Scalar, project(limit(query.Node, 1), expr.Bool(true)), types.Nullable(types.UInt8))
	if err != nil {
		return nil, err
	}
	return s.apply("isNotNull", found)
}

// An onlyRow describes a query that has at most one row, because it has no FROM or aggregates all its rows.
type onlyRow struct {
	groups           *plan.Aggregate // nil if there is no FROM
	value, condition expr.Expr       // over its columns; the condition is nil if the row is certain
}

// singleRow restates a value of such a query.
func singleRow(node plan.Node, value expr.Expr) (row onlyRow, ok bool) {
	for row.value = value; ; node = *node.Inputs()[0] {
		switch node := node.(type) {
		case *plan.Project:
			if slices.ContainsFunc(node.Exprs, expr.IsVolatile) {
				return row, false
			}
			if row.value = expr.Rename(row.value, node.Output, node.Exprs); row.condition != nil {
				row.condition = expr.Rename(row.condition, node.Output, node.Exprs)
			}
		case *plan.Filter:
			if row.condition != nil {
				return row, false
			}
			row.condition = node.Condition
		case *plan.Limit:
			if node.Count == 0 || node.Offset > 0 {
				return row, false
			}
		case *plan.Sort, *plan.Distinct, *plan.With:
		case *plan.Aggregate:
			row.groups = node
			return row, len(node.Keys) == 0 && !node.SkipEmpty
		case *plan.Values:
			unused := !expr.UsesAny(row.value, node.Output) && (row.condition == nil || !expr.UsesAny(row.condition, node.Output))
			return row, unused && len(node.Batches) == 1 && node.Batches[0].Rows == 1
		default:
			return row, false
		}
	}
}
