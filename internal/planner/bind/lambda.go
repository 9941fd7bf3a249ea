package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// lambda returns the lambda that e is or names, or nil.
func (s *scope) lambda(e parse.Expr) *parse.Lambda {
	switch e := e.(type) {
	case *parse.Lambda:
		return e
	case *parse.Aliased:
		return s.lambda(e.Expr)
	case *parse.Ident:
		if a, _ := s.findAlias(e.Parts[0]); a != nil && len(e.Parts) == 1 {
			lambda, _ := a.syntax.(*parse.Lambda)
			return lambda
		}
	}
	return nil
}

func (s *scope) higherOrder(call *parse.Call, paramTypes func([]*types.Type) ([]*types.Type, error)) (expr.Expr, error) {
	if paramTypes == nil {
		return nil, fmt.Errorf("%s takes no lambda", call.Name)
	}
	args, err := s.list(call.Args[1:])
	if err != nil {
		return nil, err
	}
	plain := typesOf(args)
	for i, t := range plain {
		plain[i] = t.Plain().Bare()
	}
	list, err := paramTypes(plain)
	if err != nil {
		return nil, fmt.Errorf("%s(lambda, %s): %w", call.Name, types.List(plain), err)
	}
	lambda, params := s.lambda(call.Args[0]), make([]*expr.Column, len(list))
	if len(list) == 1 && list[0].Kind == types.KindTuple && len(lambda.Params) > 1 {
		return s.overFields(call.Name, lambda, list[0], args)
	} else if len(list) == 2 && len(args) == 1 && plain[0].Kind == types.KindMap && len(lambda.Params) == 1 {
		return s.overPairs(call.Name, lambda, list, args[0])
	} else if len(lambda.Params) != len(list) {
		return nil, fmt.Errorf("the lambda of %s needs %d parameters here, not %d", call.Name, len(list), len(lambda.Params))
	}
	for i, t := range list {
		params[i] = expr.NewColumn(lambda.Params[i], t)
	}
	body, err := s.lambdaBody(lambda, expr.List(params))
	if err != nil {
		return nil, err
	}
	return s.apply(call.Name, append([]expr.Expr{expr.NewLambda(params, body)}, args...)...)
}

func (s *scope) lambdaBody(lambda *parse.Lambda, args []expr.Expr) (expr.Expr, error) {
	if len(args) != len(lambda.Params) {
		return nil, fmt.Errorf("%s has %d parameters and is given %d", parse.Format(lambda), len(lambda.Params), len(args))
	}
	if s.binder.lambdas++; s.binder.lambdas > maxLambdas {
		return nil, errs.Limit("a query has more than %d lambdas once the named ones are expanded", maxLambdas)
	}
	inner := &scope{binder: s.binder, env: s.env, parent: s, block: s.block, params: make(map[string]expr.Expr)}
	for i, name := range lambda.Params {
		inner.params[name] = args[i]
	}
	inner.declare(lambda.Body)
	return inner.expr(lambda.Body)
}
