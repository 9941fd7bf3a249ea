package bind

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// An Argument is the value of a placeholder, as the tree of a constant.
type Argument struct {
	// Value has its times cut to whole seconds, so that they equal those of a DateTime column.
	Value parse.Expr
	// Precise, unless nil, has them in full. It takes Value's place beside a DateTime64.
	Precise parse.Expr
}

func (b *Binder) argument(p *parse.Placeholder) (parse.Expr, error) {
	if b.Argument == nil {
		return nil, fmt.Errorf("no argument is given for %s", parse.Format(p))
	}
	argument, err := b.Argument(p)
	if argument.Precise == nil {
		return argument.Value, err
	}
	if b.precise {
		return argument.Precise, err
	}
	b.cutTimes++
	return argument.Value, err
}

func (s *scope) placeholder(p *parse.Placeholder) (expr.Expr, error) {
	syntax, err := s.binder.argument(p)
	if err != nil {
		return nil, err
	}
	if s.block.selected == nil { // only the result's columns need names
		s.block.rename(p, parse.ColumnName(syntax))
	}
	return s.expr(syntax)
}

// arguments binds a function's arguments, and does so again if a time was cut that meets a DateTime64.
func (s *scope) arguments(call *parse.Call) ([]expr.Expr, error) {
	b := s.binder
	before := b.cutTimes
	args, err := s.list(call.Args)
	if err != nil || b.cutTimes == before || call.Name != "toDateTime64" && !slices.ContainsFunc(args, hasFractions) {
		return args, err
	}
	b.precise, b.cutTimes = true, before
	defer func() { b.precise = false }()
	return s.list(call.Args)
}

func hasFractions(e expr.Expr) bool {
	return e.Type().Contains(func(t *types.Type) bool { return t.Kind == types.KindDateTime64 && t.Scale > 0 })
}
