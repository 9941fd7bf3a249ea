package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// stackDistinct turns a lone count(DISTINCT x) into a count over a grouping by x. A grouping is
// partitioned across workers and can spill, which one set inside an aggregate's state cannot.
func (o *optimizer) stackDistinct(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		if len(node.Calls) != 1 || node.Calls[0].Func.Name != "uniqExact" {
			return nil
		}
		// Dictionary keys make few groups, and a set for each is then smaller than the key repeated with every value.
		if len(node.Keys) > 0 && !slices.ContainsFunc(node.Keys, func(key *expr.Column) bool { return key.Type().Kind != types.KindLowCardinality }) {
			return nil
		}
		call := node.Calls[0]
		unsuited := func(arg *expr.Column) bool {
			return !arg.Type().Bare().CanBeNullable() || arg.Type().IsNullable() && len(call.Args) > 1
		}
		if !call.Output.Type().Equal(types.UInt64) || slices.ContainsFunc(call.Args, unsuited) {
			return nil
		}
		var counted []*expr.Column
		if call.Args[0].Type().IsNullable() {
			counted = call.Args
		}
		node.Input = &plan.Aggregate{Unary: node.Unary, Keys: expr.Columns(expr.List(slices.Concat(node.Keys, call.Args))...)}
		node.Calls = nil
		if _, err := node.Call(o.env, "count", counted...); err != nil {
			return err
		}
		node.Calls[0].Output = call.Output
		return nil
	})
}
