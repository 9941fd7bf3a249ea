package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/plan"
)

// askForExtremes tells a scan when nothing but min and max look at its rows.
func (o *optimizer) askForExtremes(root *plan.Node) error {
	needsRows := func(call plan.AggregateCall) bool { return call.Func.Name != "min" && call.Func.Name != "max" }
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		if scan, ok := node.Input.(*plan.Scan); ok && !scan.Final && len(node.Keys) == 0 && len(node.Calls) > 0 {
			scan.Extremes = !slices.ContainsFunc(node.Calls, needsRows)
		}
		return nil
	})
}
