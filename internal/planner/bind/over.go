package bind

import (
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// Over binds an expression over columns of the caller's. Find returns nil for a name that is not among names.
func (b *Binder) Over(e parse.Expr, names []string, find func(name string) (expr.Expr, error)) (expr.Expr, error) {
	own := b.root()
	own.block.from = &table{rows: givenRows{b.Env, names, find}}
	own.declare(e)
	return own.expr(e)
}

type givenRows struct {
	env  *function.Env
	all  []string
	find func(name string) (expr.Expr, error)
}

func (r givenRows) names(bool) []string     { return r.all }
func (givenRows) build() (plan.Node, error) { return &plan.Values{}, nil }

func (r givenRows) column(name string, path []string) (expr.Expr, error) {
	value, err := r.find(name)
	if value == nil || err != nil {
		return nil, err
	}
	return member(r.env, value, path)
}
