package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// An aggregateCall is one distinct use of an aggregate function.
type aggregateCall struct {
	function     *aggregate.Func
	params, args []expr.Expr
	output       *expr.Column
}

func (*aggregateCall) provide(_ *stage, column *expr.Column) error {
	return fmt.Errorf("the aggregate function %s cannot be in WHERE, GROUP BY or another aggregate function", column)
}

func (s *scope) aggregateCall(call *parse.Call) (expr.Expr, error) {
	name, params, args, err := s.aggregateParts(call)
	if err != nil {
		return nil, err
	}
	if s.env.Settings.NullForEmptyAgg && !strings.HasPrefix(name, "count") && !strings.HasPrefix(name, "uniq") && !strings.HasSuffix(name, "OrNull") {
		name += "OrNull"
	}
	if call.Nulls == parse.RespectNulls {
		name += "_respect_nulls"
	}
	args = s.withoutInjective(name, args)
	if len(params) == 0 && len(args) == 1 {
		return s.hoisted(name, args[0])
	}
	return s.aggregate(name, params, args...)
}

// aggregateParts binds the parameters and arguments of an aggregate, and spells out count(*) and DISTINCT.
func (s *scope) aggregateParts(call *parse.Call) (name string, params, args []expr.Expr, err error) {
	name, syntax := call.Name, call.Args
	if call.Distinct {
		name += "Distinct"
	}
	switch lower := strings.ToLower(name); {
	case strings.HasPrefix(lower, "countdistinct"):
		name = s.env.Settings.CountDistinct + name[len("countDistinct"):]
	case strings.HasPrefix(lower, "count") && len(syntax) > 0:
		if star, ok := syntax[0].(*parse.Star); ok && star.Pattern == nil && star.Columns == nil {
			syntax = syntax[1:]
		}
	}
	if params, err = s.list(call.Params); err != nil {
		return "", nil, nil, err
	}
	if params, err = each(params, s.knownIfLate); err != nil {
		return "", nil, nil, err
	}
	if i := slices.IndexFunc(params, func(e expr.Expr) bool { return !isConstant(e) }); i >= 0 {
		return "", nil, nil, fmt.Errorf("the parameter %s of %s must be a constant", params[i], name)
	}
	args, err = s.list(syntax)
	return name, params, args, err
}

func (s *scope) resolve(name string, params []expr.Expr, args ...expr.Expr) (*aggregate.Func, error) {
	return registry.Resolve(s.env, name, describe(params), typesOf(args))
}

func (s *scope) aggregate(name string, params []expr.Expr, args ...expr.Expr) (expr.Expr, error) {
	f, err := s.resolve(name, params, args...)
	if err != nil {
		return nil, err
	}
	b := s.block
	if b.deferred == nil {
		return nil, fmt.Errorf("the aggregate function %s cannot be used outside a query", name)
	}
	var hash uint64
	for _, e := range slices.Concat(params, args) {
		hash = 31*hash + expr.Hash(e)
	}
	for _, call := range b.aggregatesByHash[hash] {
		if call.function.Name == f.Name && slices.EqualFunc(call.args, args, expr.Equal) && slices.EqualFunc(call.params, params, expr.Equal) {
			return call.output, nil
		}
	}
	call := &aggregateCall{f, params, args, expr.NewColumn(f.Name+"("+expr.Join(args)+")", f.Type)}
	b.aggregates, b.deferred[call.output] = append(b.aggregates, call), call
	if b.aggregatesByHash == nil {
		b.aggregatesByHash = map[uint64][]*aggregateCall{}
	}
	b.aggregatesByHash[hash] = append(b.aggregatesByHash[hash], call)
	return call.output, nil
}

func describe(list []expr.Expr) []function.Arg {
	args := make([]function.Arg, len(list))
	for i, e := range list {
		args[i] = expr.Describe(e)
	}
	return args
}
