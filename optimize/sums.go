package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// factorSums turns sum(x + c) over integers into sum(x) + c * count(). Both wrap around
// alike in 64 bits, and sums of one x are then shared.
func factorSums(env *function.Env, root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Aggregate) error {
		below, ok := node.Input.(*plan.Project)
		if !ok {
			return nil
		}
		above := plan.PassThrough(node)
		for i, call := range slices.Clone(node.Calls) {
			if call.Func.Name != "sum" {
				continue
			}
			operator, x, constant := shifted(definition(below, call.Args[0]))
			if x == nil {
				continue
			}
			factored, err := factoredSum(env, node, operator, provide(below, x), constant)
			if err == nil {
				above.Exprs[len(node.Keys)+i], err = expr.Cast(env, factored, call.Output.Type())
			}
			if err != nil {
				return err
			}
			*place = above
		}
		return nil
	})
}

// shifted matches x + c, c + x and x - c for integers of up to 64 bits.
func shifted(e expr.Expr) (operator string, x expr.Expr, constant *expr.Const) {
	call, ok := e.(*expr.Call)
	if !ok || call.Func.Name != "plus" && call.Func.Name != "minus" {
		return "", nil, nil
	}
	x, other := call.Args[0], call.Args[1]
	if _, first := x.(*expr.Const); first && call.Func.Name == "plus" {
		x, other = other, x
	}
	constant, ok = other.(*expr.Const)
	if !ok || !isMachineInteger(x.Type()) || !isMachineInteger(constant.Type()) || expr.IsVolatile(x) {
		return "", nil, nil
	}
	return call.Func.Name, x, constant
}

func isMachineInteger(t *types.Type) bool { return t.IsInteger() && t.IsNative() }

func factoredSum(env *function.Env, node *plan.Aggregate, operator string, x *expr.Column, constant expr.Expr) (expr.Expr, error) {
	sum, err := addCall(env, node, "sum", x)
	if err != nil {
		return nil, err
	}
	count, err := addCall(env, node, "count")
	if err != nil {
		return nil, err
	}
	shift, err := expr.NewCall(env, "multiply", constant, count)
	if err != nil {
		return nil, err
	}
	return expr.NewCall(env, operator, sum, shift)
}

// provide returns a Project's column for an expression, which it adds if need be.
func provide(project *plan.Project, e expr.Expr) *expr.Column {
	if i := slices.IndexFunc(project.Exprs, func(other expr.Expr) bool { return expr.Equal(e, other) }); i >= 0 {
		return project.Output[i]
	}
	return project.Add(e)
}

// addCall returns the result of an aggregate function, which it adds to the node if need be.
func addCall(env *function.Env, node *plan.Aggregate, name string, args ...*expr.Column) (*expr.Column, error) {
	var argTypes []*types.Type
	for _, arg := range args {
		argTypes = append(argTypes, arg.Type())
	}
	for _, call := range node.Calls {
		if call.Func.Name == name && slices.Equal(call.Args, args) {
			return call.Output, nil
		}
	}
	f, err := aggregate.Resolve(env, name, nil, argTypes)
	if err != nil {
		return nil, err
	}
	output := expr.NewColumn(name+"("+expr.Join(args)+")", f.Type)
	node.Calls = append(node.Calls, plan.AggregateCall{Func: f, Args: args, Output: output})
	return output, nil
}
