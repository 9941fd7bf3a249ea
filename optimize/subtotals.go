package optimize

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// mergeSubtotals has ROLLUP, CUBE and GROUPING SETS group the rows once, by all their keys.
// Each grouping set then merges the states of those groups instead of seeing every row.
func mergeSubtotals(env *function.Env, root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		expand, ok := node.Input.(*plan.Expand)
		if !ok || len(expand.Sets) < 2 || len(expand.Keys) == 0 {
			return nil
		}
		finest := &plan.Aggregate{Unary: expand.Unary, Keys: expr.Columns(expr.List(expand.Keys)...)}
		var merges []plan.AggregateCall
		for _, call := range node.Calls {
			state, merge, ok := inTwoSteps(env, call)
			if !ok {
				return nil
			}
			finest.Calls, merges = append(finest.Calls, state), append(merges, merge)
		}
		expand.Input, node.Calls = finest, merges
		return nil
	})
}

// inTwoSteps splits a call into its -State and its -Merge, if its states are small and can be stored.
func inTwoSteps(env *function.Env, call plan.AggregateCall) (state, merge plan.AggregateCall, ok bool) {
	f := call.Func
	if !f.Cumulative {
		return state, merge, false
	}
	toState, err := aggregate.Resolve(env, f.Name+"State", f.Params, f.Args)
	if err != nil {
		return state, merge, false
	}
	fromState, err := aggregate.Resolve(env, f.Name+"Merge", f.Params, []*types.Type{toState.Type})
	if err != nil || !fromState.Type.Equal(f.Type) {
		return state, merge, false
	}
	states := expr.NewColumn(toState.Name+"("+expr.Join(call.Args)+")", toState.Type)
	return plan.AggregateCall{Func: toState, Args: call.Args, Output: states},
		plan.AggregateCall{Func: fromState, Args: []*expr.Column{states}, Output: call.Output}, true
}
