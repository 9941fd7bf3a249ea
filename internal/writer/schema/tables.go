package schema

import (
	"slices"

	"github.com/mergetree/mergetree/parse"
)

// eachTable calls visit with each name of a stored table in a query.
func eachTable(syntax parse.Query, visit func(*parse.TableName)) {
	tableFinder{visit: visit}.query(syntax)
}

type tableFinder struct {
	visit func(*parse.TableName)
	named []string // the subqueries of the WITH clauses in sight
}

func (q tableFinder) query(syntax parse.Query) {
	switch syntax := syntax.(type) {
	case *parse.SetOperation:
		if first, ok := syntax.Queries[0].(*parse.Select); ok {
			q.query(first)
			q = q.seeing(first.With...)
		} else {
			q.query(syntax.Queries[0])
		}
		for _, other := range syntax.Queries[1:] {
			q.query(other)
		}
	case *parse.Select:
		if syntax.Recursive {
			q = q.seeing(syntax.With...)
		}
		for _, with := range syntax.With {
			q.exprs(with.Expr)
			q.query(with.Query)
			q = q.seeing(with)
		}
		q.source(syntax.From)
		q.exprs(syntax.Columns...)
		q.exprs(syntax.Prewhere, syntax.Where, syntax.Having, syntax.Qualify, syntax.Limit, syntax.Offset)
		if syntax.GroupBy != nil {
			q.exprs(syntax.GroupBy.Keys...)
		}
		for _, item := range syntax.OrderBy {
			q.exprs(item.Expr)
		}
	}
}

func (q tableFinder) seeing(list ...parse.With) tableFinder {
	for _, with := range list {
		if with.Query != nil {
			q.named = append(slices.Clip(q.named), with.Name)
		}
	}
	return q
}

func (q tableFinder) source(source parse.Source) {
	switch source := source.(type) {
	case *parse.Join:
		q.source(source.Left)
		q.source(source.Right)
		q.exprs(source.On)
	case *parse.ArrayJoin:
		q.source(source.Source)
		q.exprs(source.Arrays...)
	case *parse.Table:
		if q.query(source.Query); source.Function != nil {
			q.exprs(source.Function)
		}
		if name := &source.Name; name.Table != "" && (name.Database != "" || !slices.Contains(q.named, name.Table)) {
			q.visit(name)
		}
	}
}

func (q tableFinder) exprs(list ...parse.Expr) {
	for _, e := range list {
		parse.Walk(e, func(e parse.Expr) bool {
			if subquery, ok := e.(*parse.Subquery); ok {
				q.query(subquery.Query)
			}
			return true
		})
	}
}
