package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// userFunctionCall binds a call of a function that CREATE FUNCTION has made.
func (s *scope) userFunctionCall(call *parse.Call) (expr.Expr, error) {
	lambda, err := s.binder.Catalog.Function(s.binder.Context, call.Name)
	switch {
	case err != nil:
		return nil, err
	case lambda == nil:
		return nil, function.NotFound("function", call.Name, append(s.env.Functions.Names(), registry.Names()...))
	case call.Params != nil || call.Distinct:
		return nil, fmt.Errorf("%s is not an aggregate function", call.Name)
	}
	args, err := s.list(call.Args)
	if err != nil {
		return nil, err
	}
	value, err := s.lambdaBody(lambda, args)
	return value, within("function "+call.Name, err)
}

// withUserFunction returns a call such as arrayMap(f, a) with f's lambda in the place of its name.
// It returns nil if the first argument names no such function.
func (s *scope) withUserFunction(call *parse.Call) *parse.Call {
	if len(call.Args) < 2 {
		return nil
	}
	name, ok := call.Args[0].(*parse.Ident)
	if !ok || len(name.Parts) > 1 {
		return nil
	}
	if _, err := s.ident(name.Parts); err == nil {
		return nil
	}
	lambda, _ := s.binder.Catalog.Function(s.binder.Context, name.Parts[0]) // without one, the name is reported as unknown
	if lambda == nil {
		return nil
	}
	return &parse.Call{Name: call.Name, Args: append([]parse.Expr{lambda}, call.Args[1:]...)}
}
