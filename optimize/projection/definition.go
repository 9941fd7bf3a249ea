package projection

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A defined is an expression of a projection's definition, bound over the table's columns.
type defined struct {
	expr.Expr
	// stable says that it has the same value now as when a part was written, the time zone aside.
	stable bool
	zoned  bool
}

func (c chooser) bind(table *plan.Table, syntax parse.Expr) (defined, error) {
	zone := c.env.Settings.SessionZone.Watch()
	e, err := table.Bind(syntax, zone)
	if err != nil {
		return defined{}, err
	}
	_, bare := e.(*expr.Column)
	stable := bare || !expr.IsVolatile(e) && !looksOutside(syntax) && c.env.Settings.Output == *settings.DefaultOutput
	return defined{e, stable, zone.Used()}, nil
}

// outside holds the beginnings of the names of functions that take arguments, and depend on more than them.
var outside = []string{"now", "utc", "current", "dict", "joinget", "getsetting", "getmacro", "region", "hascolumnintable"}

// looksOutside reports whether e depends on the clock, the server or another table. Once it is
// bound that no longer shows, since now() has become a constant.
func looksOutside(e parse.Expr) (found bool) {
	parse.Walk(e, func(e parse.Expr) bool {
		switch e := e.(type) {
		case *parse.Subquery:
			found = true
		case *parse.Call:
			name := strings.ToLower(e.Name)
			found = found || len(e.Args) == 0 && !e.Operator ||
				slices.ContainsFunc(outside, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		}
		return !found
	})
	return found
}

// argumentsOf returns how a projection spells the arguments of an aggregate function, in
// parentheses, or false if none of its functions has these.
func (c chooser) argumentsOf(table *plan.Table, p *catalog.Projection, args []expr.Expr) (spelled string, found bool) {
	if len(args) == 0 {
		return "()", true
	}
	same := func(syntax parse.Expr, arg expr.Expr) bool {
		d, err := c.bind(table, syntax)
		return err == nil && d.stable && !d.zoned && expr.Equal(d.Expr, arg)
	}
	for _, selected := range p.Selected {
		parse.Walk(selected, func(e parse.Expr) bool {
			if call, ok := e.(*parse.Call); ok && !found && slices.EqualFunc(call.Args, args, same) {
				names := make([]string, len(args))
				for i, arg := range call.Args {
					names[i] = parse.ColumnName(arg)
				}
				spelled, found = "("+strings.Join(names, ", ")+")", true
			}
			return !found
		})
	}
	return spelled, found
}
