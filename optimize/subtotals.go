package optimize

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// mergeSubtotals has ROLLUP, CUBE and GROUPING SETS group the rows once, by all their keys.
// Each grouping set then merges the states of those groups instead of seeing every row.
func (o *optimizer) mergeSubtotals(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		expand, ok := node.Input.(*plan.Expand)
		if !ok || len(expand.Sets) < 2 || len(expand.Keys) == 0 {
			return nil
		}
		finest := &plan.Aggregate{Unary: expand.Unary, Keys: expr.Columns(expr.List(expand.Keys)...)}
		var merges []plan.AggregateCall
		for _, call := range node.Calls {
			state, merge, ok := o.inTwoSteps(call)
			if !ok {
				return nil
			}
			finest.Calls, merges = append(finest.Calls, state), append(merges, merge)
		}
		expand.Input, node.Calls = finest, merges
		return nil
	})
}

// merging names the functions whose results can be merged as they are, and the function that does so.
var merging = map[string]string{"count": "sum", "sum": "sum", "min": "min", "max": "max"}

// inTwoSteps splits a call into one over parts of each group, and one that merges their results.
// It fails unless those results are small and can be stored.
func (o *optimizer) inTwoSteps(call plan.AggregateCall) (partial, merge plan.AggregateCall, ok bool) {
	f, first, second := call.Func, call.Func.Name, merging[call.Func.Name]
	if second == "" {
		first, second = f.Name+"State", f.Name+"Merge"
	}
	if !f.Cumulative {
		return partial, merge, false
	}
	toPartial, err := registry.Resolve(o.env, first, f.Params, f.Args)
	if err != nil {
		return partial, merge, false
	}
	toResult, err := registry.Resolve(o.env, second, f.Params, []*types.Type{toPartial.Type})
	if err != nil || !toResult.Type.Equal(f.Type) {
		return partial, merge, false
	}
	results := expr.NewColumn(toPartial.Name+"("+expr.Join(call.Args)+")", toPartial.Type)
	return plan.AggregateCall{Func: toPartial, Args: call.Args, Output: results},
		plan.AggregateCall{Func: toResult, Args: []*expr.Column{results}, Output: call.Output}, true
}
