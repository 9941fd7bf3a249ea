package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A namedQuery is WITH name AS (query). It is bound afresh for each use.
type namedQuery struct {
	parse.With
	scope     *scope
	recursive bool
	binding   bool   // inside its own query the name means a table
	previous  *Query // or, if it is recursive, the rows of the round before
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
	if err == nil && with.Columns != nil {
		err = rows.rename(with.Columns)
	}
	return rows, err
}

func (n *namedQuery) bind() (*Query, error) {
	if n.previous != nil {
		n.recursed = true
		return replay(n.previous, n.previous.Node.(*plan.Values).Batches), nil
	}
	n.binding = true
	defer func() { n.binding, n.previous = false, nil }()
	if union, ok := n.Query.(*parse.SetOperation); ok && n.recursive && union.Operator == parse.Union && union.Quantifier == parse.All {
		return n.iterate(union.Queries[0], union.Queries[1:])
	}
	return n.scope.query(n.Query)
}

// replay returns a query like the given one, with new columns, that gives the batches.
func replay(like *Query, batches []vector.Batch) *Query {
	node := &plan.Values{Batches: batches}
	for i, column := range like.Node.Columns() {
		node.Output = append(node.Output, expr.NewColumn(like.Names[i], column.Type()))
	}
	return &Query{Node: node, Names: like.Names, Env: like.Env}
}

// iterate runs a recursive query to its end: each round reads the rows of the one before.
func (n *namedQuery) iterate(first parse.Query, rest []parse.Query) (*Query, error) {
	s := n.scope
	start, err := s.query(first)
	if err != nil {
		return nil, err
	}
	if start, err = n.widen(start, rest); err != nil {
		return nil, err
	}
	var all []vector.Batch
	for round, step := 0, start; ; round++ {
		batches, err := s.binder.Run(step.Node)
		if err != nil {
			return nil, err
		}
		all = append(all, batches...)
		if !hasRows(batches) && n.recursed || round > 0 && !n.recursed {
			return replay(start, all), nil
		}
		if limit := s.env.Settings.MaxRecursiveDepth; round > limit {
			return nil, errs.Limit("%s recurses deeper than max_recursive_cte_evaluation_depth, which is %d", n.Name, limit)
		}
		n.previous, s.binder.selects = replay(start, batches), 0
		queries, err := each(rest, s.query)
		if err == nil {
			step, err = s.union(queries, typesOf(start.Node.Columns()))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.Name, err)
		}
	}
}

// maxWidenings is ample: each takes a number to the next width.
const maxWidenings = 10

// widen gives the first rows types that also hold what later rounds make of them.
func (n *namedQuery) widen(start *Query, rest []parse.Query) (*Query, error) {
	for range maxWidenings {
		n.previous = replay(start, nil)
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

func hasRows(batches []vector.Batch) bool {
	for _, batch := range batches {
		if batch.Rows > 0 {
			return true
		}
	}
	return false
}
