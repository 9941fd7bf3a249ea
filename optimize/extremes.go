package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// askForExtremes tells a scan when nothing but min and max look at its rows.
func (o *optimizer) askForExtremes(root *plan.Node) error {
	needsRows := func(call plan.AggregateCall) bool { return call.Func.Name != "min" && call.Func.Name != "max" }
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error {
		if len(node.Keys) == 0 && len(node.Calls) > 0 && !slices.ContainsFunc(node.Calls, needsRows) {
			wantExtremes(node.Input)
		}
		return nil
	})
}

// wantExtremes reaches the scans of a table that is on several shards, too.
func wantExtremes(node plan.Node) {
	isComputed := func(e expr.Expr) bool { _, ok := e.(*expr.Column); return !ok }
	switch node := node.(type) {
	case *plan.Scan:
		node.Extremes = !node.Final
	case *plan.Project:
		if !slices.ContainsFunc(node.Exprs, isComputed) {
			wantExtremes(node.Input)
		}
	case *plan.Union:
		for _, branch := range node.Branches {
			wantExtremes(branch)
		}
	}
}
