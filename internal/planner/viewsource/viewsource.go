// Package viewsource finds the table whose inserts feed a materialized view.
package viewsource

import (
	"slices"

	"github.com/mergetree/mergetree/parse"
)

// FirstSelect returns the first of the SELECTs of a UNION, or the only one.
func FirstSelect(syntax parse.Query) *parse.Select {
	if set, ok := syntax.(*parse.SetOperation); ok {
		return FirstSelect(set.Queries[0])
	}
	return syntax.(*parse.Select)
}

// Of returns the leftmost table or table function of a query. It is empty if there is none.
func Of(syntax parse.Query) *parse.Table { return within(syntax, nil) }

func within(syntax parse.Query, outer []parse.With) *parse.Table {
	first := FirstSelect(syntax)
	named := slices.Concat(first.With, outer)
	for from := first.From; ; {
		switch source := from.(type) {
		case *parse.Join:
			from = source.Left
		case *parse.ArrayJoin:
			from = source.Source
		case *parse.Table:
			at := slices.IndexFunc(named, func(with parse.With) bool { return with.Query != nil && with.Name == source.Name.Table })
			switch {
			case source.Query != nil:
				return within(source.Query, named)
			case source.Name.Database == "" && at >= 0:
				return within(named[at].Query, slices.Concat(named[:at], named[at+1:]))
			}
			return source
		default:
			return new(parse.Table)
		}
	}
}
