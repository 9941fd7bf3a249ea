package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

const manyRows = "a scalar subquery gave more than one row"

// run runs a query for at most limit rows, or all for 0, and returns its one column,
// or the tuple of several.
func (s *scope) run(query *Query, limit uint64) (*types.Type, vector.Vector, error) {
	node := query.Node
	if limit > 0 {
		node = &plan.Limit{Unary: plan.Unary{Input: node}, Count: limit}
	}
	t := types.Tuple(typesOf(node.Columns())...)
	batches, err := s.binder.Run(node)
	if err != nil {
		return nil, nil, err
	}
	rows := vector.New(t)
	for _, batch := range batches {
		rows.Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
	}
	if len(t.Elems) == 1 {
		return t.Elems[0], rows.(*vector.Tuple).Fields[0], nil
	}
	return t, rows, nil
}

// subquery binds a query in an expression. It returns a block if the query is correlated,
// and otherwise its plan.
func (s *scope) subquery(query parse.Query) (*block, *Query, error) {
	syntax, ok := query.(*parse.Select)
	if !ok {
		bound, err := s.query(query)
		return nil, bound, err
	}
	inner, err := s.resolveSelect(syntax, s.block)
	if err != nil || len(inner.borrowed) > 0 {
		return inner, nil, err
	}
	bound, err := inner.build()
	return nil, bound, err
}

func (s *scope) scalarSubquery(query parse.Query) (expr.Expr, error) {
	correlated, bound, err := s.subquery(query)
	if err != nil {
		return nil, err
	}
	if correlated != nil {
		return s.correlatedScalar(correlated)
	}
	t, rows, err := s.run(bound, 2)
	if err != nil {
		return nil, err
	}
	if rows.Len() > 0 && len(bound.Names) > 1 && len(slices.Compact(slices.Sorted(slices.Values(bound.Names)))) == len(bound.Names) {
		t = types.NamedTuple(bound.Names, t.Elems)
	}
	switch {
	case rows.Len() > 1:
		return nil, errors.New(manyRows)
	case rows.Len() == 1 && t.CanBeNullable():
		return expr.Cast(s.env, expr.NewConst(t, rows), types.Nullable(t))
	case rows.Len() == 1:
		return expr.NewConst(t, rows), nil
	}
	if t = t.OrNull(); !t.IsNullable() {
		return nil, fmt.Errorf("a scalar subquery gave no row, and %s cannot be NULL", t)
	}
	return expr.NewConst(t, vector.Default(t)), nil
}

func (s *scope) exists(call *parse.Call) (expr.Expr, error) {
	argument, ok := call.Args[0].(*parse.Subquery)
	if !ok {
		return nil, errors.New("EXISTS takes a subquery")
	}
	correlated, bound, err := s.subquery(argument.Query)
	if err != nil {
		return nil, err
	}
	if correlated != nil {
		return s.correlatedExists(correlated)
	}
	bound.Node = &plan.Project{Unary: plan.Unary{Input: bound.Node}}
	_, rows, err := s.run(bound, 1)
	if err != nil {
		return nil, err
	}
	return expr.Bool(rows.Len() > 0), nil
}
