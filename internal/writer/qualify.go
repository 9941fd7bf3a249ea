package writer

import (
	"slices"

	"github.com/mergetree/mergetree/parse"
)

// A qualifier writes the present database into the table names of a view's query, whose meaning
// must not depend on who runs it. It changes the tree, which nobody else has.
type qualifier struct {
	database string
	named    []string // the subqueries of the WITH clauses in sight
}

func (q qualifier) query(query parse.Query) {
	switch query := query.(type) {
	case *parse.SetOperation:
		if first, ok := query.Queries[0].(*parse.Select); ok {
			q.query(first)
			q = q.seeing(first.With...)
		} else {
			q.query(query.Queries[0])
		}
		for _, other := range query.Queries[1:] {
			q.query(other)
		}
	case *parse.Select:
		if query.Recursive {
			q = q.seeing(query.With...)
		}
		for _, with := range query.With {
			q.exprs(with.Expr)
			q.query(with.Query)
			q = q.seeing(with)
		}
		q.source(query.From)
		q.exprs(query.Columns...)
		q.exprs(query.Prewhere, query.Where, query.Having, query.Qualify, query.Limit, query.Offset)
		if query.GroupBy != nil {
			q.exprs(query.GroupBy.Keys...)
		}
		for _, item := range query.OrderBy {
			q.exprs(item.Expr)
		}
	}
}

func (q qualifier) seeing(list ...parse.With) qualifier {
	for _, with := range list {
		if with.Query != nil {
			q.named = append(slices.Clip(q.named), with.Name)
		}
	}
	return q
}

func (q qualifier) source(source parse.Source) {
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
		if name := &source.Name; name.Table != "" && name.Database == "" && !slices.Contains(q.named, name.Table) {
			name.Database = q.database
		}
	}
}

func (q qualifier) exprs(list ...parse.Expr) {
	for _, e := range list {
		parse.Walk(e, func(e parse.Expr) bool {
			if subquery, ok := e.(*parse.Subquery); ok {
				q.query(subquery.Query)
			}
			return true
		})
	}
}
