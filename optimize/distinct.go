package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// stackDistinct turns a count(DISTINCT x), alone or beside count(), into a count over a grouping by x. A grouping is
// partitioned across workers and can spill, which one set inside an aggregate's state cannot.
func (o *optimizer) stackDistinct(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		others := slices.DeleteFunc(slices.Clone(node.Calls), countsRows)
		if len(others) != 1 || len(node.Calls) > 2 || !canStack(node, others[0]) {
			return nil
		}
		distinct, calls := others[0], node.Calls
		inner := &plan.Aggregate{Unary: node.Unary, Keys: expr.Columns(expr.List(slices.Concat(node.Keys, distinct.Args))...)}
		node.Input, node.Calls = inner, nil
		for i, call := range calls {
			name, args := "count", []*expr.Column(nil)
			if countsRows(call) {
				rows, err := inner.Call(o.env, "count")
				if err != nil {
					return err
				}
				name, args = "sum", []*expr.Column{rows}
			} else if call.Args[0].Type().IsNullable() {
				args = call.Args
			}
			if _, err := node.Call(o.env, name, args...); err != nil {
				return err
			}
			node.Calls[i].Output = call.Output
		}
		return nil
	})
}

func countsRows(call plan.AggregateCall) bool {
	return call.Func.Name == "count" && len(call.Args) == 0 && call.Output.Type().Equal(types.UInt64)
}

func canStack(node *plan.Aggregate, call plan.AggregateCall) bool {
	// Dictionary keys make few groups, and a set for each is then smaller than the key repeated with every value.
	if len(node.Keys) > 0 && !slices.ContainsFunc(node.Keys, func(key *expr.Column) bool { return key.Type().Kind != types.KindLowCardinality }) {
		return false
	}
	unsuited := func(arg *expr.Column) bool {
		return !arg.Type().Bare().CanBeNullable() || arg.Type().IsNullable() && len(call.Args) > 1
	}
	return call.Func.Name == "uniqExact" && call.Output.Type().Equal(types.UInt64) && !slices.ContainsFunc(call.Args, unsuited)
}
