package bind

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

var hoistedOperators = map[string][]string{
	"sum": {"multiply", "divide"},
	"avg": {"multiply", "divide", "plus", "minus"},
	"min": {"multiply", "divide", "plus", "minus"},
	"max": {"multiply", "divide", "plus", "minus"},
}

var oppositeExtreme = map[string]string{"min": "max", "max": "min"}

// hoisted binds an aggregate of one argument with its arithmetic done afterwards: sum(x / 3) as sum(x) / 3.
//
// ClickHouse does so by default, and it is part of the meaning: decimals are rounded once
// and not in each row, and max(x + 1) of no rows is 1.
func (s *scope) hoisted(name string, arg expr.Expr) (expr.Expr, error) {
	call, at := s.hoistable(name, arg)
	if call == nil {
		return s.aggregate(name, nil, arg)
	}
	plain, err := s.resolve(name, nil, arg)
	if err != nil {
		return nil, err
	}
	inner := name
	if opposite := oppositeExtreme[strings.ToLower(name)]; opposite != "" && reversesOrder(call, at) {
		inner = opposite
	}
	if _, err := s.resolve(inner, nil, call.Args[at]); err != nil {
		return s.aggregate(name, nil, arg)
	}
	operands := slices.Clone(call.Args)
	if operands[at], err = s.hoisted(inner, operands[at]); err != nil {
		return nil, err
	}
	result, err := s.apply(call.Func.Name, operands...)
	if err != nil {
		return s.aggregate(name, nil, arg)
	}
	return expr.Cast(s.env, result, plain.Type)
}

// hoistable matches an operator with one constant operand, and returns the position of the other.
func (s *scope) hoistable(name string, arg expr.Expr) (call *expr.Call, at int) {
	call, ok := arg.(*expr.Call)
	if !ok || !s.env.Settings.HoistArithmetic || s.binder.aliasColumns[arg] ||
		!slices.Contains(hoistedOperators[strings.ToLower(name)], call.Func.Name) {
		return nil, 0
	}
	if isInvariant(call.Args[0]) && call.Func.Name != "divide" {
		at = 1
	}
	if !isInvariant(call.Args[1-at]) || isInvariant(call.Args[at]) {
		return nil, 0
	}
	if constant, ok := call.Args[1-at].(*expr.Const); ok && vector.IsNull(constant.Value, 0) || !ok && oppositeExtreme[strings.ToLower(name)] != "" {
		return nil, 0
	}
	if t := call.Args[1-at].Type().Bare(); !t.IsNumber() && t.Kind != types.KindInterval && !t.IsDate() && !t.IsDateTime() {
		return nil, 0
	}
	return call, at
}

// reversesOrder reports whether an operator gives less as its operand at a position grows.
func reversesOrder(call *expr.Call, at int) bool {
	switch constant := call.Args[1-at].(*expr.Const); call.Func.Name {
	case "plus":
		return false
	case "minus":
		return at == 1
	default:
		value, _ := vector.SplitNulls(nil, constant.Value)
		return vector.Compare(value, 0, vector.Default(constant.Type().Bare()), 0, vector.NullsHigh) < 0
	}
}
