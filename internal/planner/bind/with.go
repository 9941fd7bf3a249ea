package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A namedQuery is WITH name AS (query). It is bound afresh for each use.
type namedQuery struct {
	parse.With
	scope     *scope
	recursive bool
	binding   bool               // inside its own query the name means a table
	previous  *plan.Materialized // or, if it is recursive, the rows of the round before
	recursed  bool
}

func (s *scope) declareWith(with []parse.With, recursive bool) {
	s.with = with
	for _, item := range with {
		if item.Query == nil {
			s.declareAlias(item.Name, item.Expr)
			s.declare(item.Expr)
			continue
		}
		if s.tables == nil {
			s.tables = make(map[string]*namedQuery)
		}
		s.tables[item.Name] = &namedQuery{With: item, scope: s, recursive: recursive}
	}
}

func (s *scope) findNamedQuery(name string) *namedQuery {
	for at := s; at != nil; at = at.parent {
		if with := at.tables[name]; with != nil && (!with.binding || with.previous != nil) {
			return with
		}
	}
	return nil
}

func (s *scope) namedQueryRows(with *namedQuery) (rowSource, error) {
	rows, err := s.subqueryRows(with.bind())
	if err == nil && with.previous == nil {
		rows.node = &plan.CTE{Unary: plan.Unary{Input: rows.node}, Definition: &with.With}
	}
	if err == nil && with.Columns != nil {
		err = rows.rename(with.Columns)
	}
	return rows, err
}

func (n *namedQuery) bind() (*Query, error) {
	if n.previous != nil {
		n.recursed = true
		query := &Query{Node: n.previous.Read(), Env: n.scope.env}
		for _, column := range n.previous.Query.Columns() {
			query.Names = append(query.Names, column.Name)
		}
		return query, nil
	}
	n.binding = true
	defer func() { n.binding, n.previous = false, nil }()
	if union, ok := n.Query.(*parse.SetOperation); ok && n.recursive && union.Operator == parse.Union && union.Quantifier == parse.All {
		return n.recursion(union.Queries[0], union.Queries[1:])
	}
	return n.scope.query(n.Query)
}

// workTable returns a table with the columns of a query.
func (n *namedQuery) workTable(like *Query) *plan.Materialized {
	columns := &plan.Values{}
	for i, column := range like.Node.Columns() {
		columns.Output = append(columns.Output, expr.NewColumn(like.Names[i], column.Type()))
	}
	return &plan.Materialized{Name: n.Name, Query: columns, IsWork: true}
}

// recursion binds a recursive query, in which each round reads the rows of the one before.
func (n *namedQuery) recursion(first parse.Query, rest []parse.Query) (*Query, error) {
	s := n.scope
	start, err := s.query(first)
	if err == nil {
		start, err = n.widen(start, rest)
	}
	if err != nil {
		return nil, err
	}
	work, common := n.workTable(start), typesOf(start.Node.Columns())
	n.previous, n.recursed = work, false
	step, err := s.binder.declaring(func() (*Query, error) { // its subqueries run anew in each round
		queries, err := each(rest, s.query)
		if err != nil {
			return nil, err
		}
		return s.union(queries, common)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.Name, err)
	}
	if !n.recursed {
		return s.union([]*Query{start, step}, common)
	}
	node := &plan.Recursive{Start: start.Node, Step: step.Node, Work: work, MaxDepth: s.env.Settings.MaxRecursiveDepth, Output: work.Read().Output}
	return &Query{Node: node, Names: start.Names, Env: start.Env}, nil
}

// maxWidenings is ample: each takes a number to the next width.
const maxWidenings = 10

// widen gives the first rows types that also hold what later rounds make of them.
func (n *namedQuery) widen(start *Query, rest []parse.Query) (*Query, error) {
	for range maxWidenings {
		n.previous = n.workTable(start)
		queries, err := each(rest, n.scope.query)
		if err != nil {
			return nil, err
		}
		common, err := n.scope.commonTypes(append(queries, start))
		if err != nil {
			return nil, err
		}
		if sameTypes(common, typesOf(start.Node.Columns())) {
			break
		}
		if start, err = n.scope.union([]*Query{start}, common); err != nil {
			return nil, err
		}
	}
	return start, nil
}
