package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (s *scope) setOperation(syntax *parse.SetOperation) (*Query, error) {
	// The first query's WITH and the last one's SETTINGS hold for all.
	shared, err := s.newBlock(&parse.Select{Settings: edgeSelect(syntax, -1).Settings})
	if err != nil {
		return nil, err
	}
	first := edgeSelect(syntax, 0)
	shared.declareWith(first.With, first.Recursive)
	distinct, err := shared.isDistinct(syntax)
	if err != nil {
		return nil, err
	}
	queries, err := each(syntax.Queries, shared.query)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(queries, func(q *Query) bool { return q.Totals != nil }) {
		return nil, errs.Unsupported("WITH TOTALS inside UNION, INTERSECT or EXCEPT")
	}
	common, err := shared.commonTypes(queries)
	if err != nil {
		return nil, err
	}
	result, err := shared.union(queries, common)
	if err != nil {
		return nil, err
	}
	except := syntax.Operator == parse.Except
	if syntax.Operator != parse.Union {
		branches := result.Node.(*plan.Union).Branches
		if result.Node = branches[0]; distinct && except { // first, or a duplicate would outlast its one partner
			result.Node = &plan.Distinct{Unary: plan.Unary{Input: result.Node}, Keys: result.Node.Columns()}
		}
		for _, branch := range branches[1:] {
			result.Node = &plan.Intersect{Left: result.Node, Right: branch, Except: except}
		}
	}
	if distinct && !except {
		result.Node = &plan.Distinct{Unary: plan.Unary{Input: result.Node}, Keys: result.Node.Columns()}
	}
	return result, nil
}

// edgeSelect returns the first SELECT of a query for 0, and the last for -1.
func edgeSelect(query parse.Query, edge int) *parse.Select {
	for {
		set, ok := query.(*parse.SetOperation)
		if !ok {
			return query.(*parse.Select)
		}
		query = set.Queries[(edge+len(set.Queries))%len(set.Queries)]
	}
}

func (s *scope) isDistinct(syntax *parse.SetOperation) (bool, error) {
	if syntax.Quantifier != parse.Unquantified {
		return syntax.Quantifier == parse.Distinct, nil
	}
	options := s.env.Settings
	mode := [...]string{parse.Union: options.UnionMode, parse.Intersect: options.IntersectMode, parse.Except: options.ExceptMode}[syntax.Operator]
	if mode == "" {
		return false, errors.New("write ALL or DISTINCT after UNION, INTERSECT or EXCEPT, or set its default mode, as with union_default_mode")
	}
	return mode == "DISTINCT", nil
}

// commonTypes returns the type of each column of the queries' union.
func (s *scope) commonTypes(queries []*Query) ([]*types.Type, error) {
	columns := make([][]*types.Type, len(queries[0].Names))
	for _, query := range queries {
		if len(query.Names) != len(columns) {
			return nil, fmt.Errorf("queries of %d and %d columns cannot be combined", len(columns), len(query.Names))
		}
		for i, column := range query.Node.Columns() {
			columns[i] = append(columns[i], column.Type())
		}
	}
	return each(columns, func(list []*types.Type) (*types.Type, error) {
		if s.env.Settings.VariantAsCommon {
			return types.CommonOrVariant(list...), nil
		}
		return types.Common(list...)
	})
}

func sameTypes(a, b []*types.Type) bool { return slices.EqualFunc(a, b, (*types.Type).Equal) }

// union returns the rows of all queries in the given types, under the first one's names.
func (s *scope) union(queries []*Query, common []*types.Type) (*Query, error) {
	node := &plan.Union{}
	for i, t := range common {
		node.Output = append(node.Output, expr.NewColumn(queries[0].Names[i], t))
	}
	for _, query := range queries {
		branch := &plan.Project{Unary: plan.Unary{Input: query.Node}}
		for i, column := range query.Node.Columns() {
			value, err := expr.Cast(s.env, column, common[i])
			if err != nil {
				return nil, err
			}
			branch.Add(value)
		}
		node.Branches = append(node.Branches, branch)
	}
	return &Query{Node: node, Names: queries[0].Names, Env: s.env}, nil
}
