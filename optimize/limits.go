package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// pushLimits tells sorts, groupings and scans how few of their rows are wanted.
func (o *optimizer) pushLimits(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Limit) error {
		switch wanted := node.Offset + node.Count; {
		case node.Count == 0:
			*place = &plan.Values{Output: node.Columns()}
		case node.Ties == nil && wanted >= node.Count && wanted != plan.NoLimit:
			limit(node.Input, plan.Top{Limit: wanted})
		}
		return nil
	})
}

func limit(node plan.Node, top plan.Top) {
	switch node := node.(type) {
	case *plan.Project:
		keys := slices.Clone(top.Keys)
		for i, key := range keys {
			column, ok := definition(node, key.Column).(*expr.Column)
			if !ok {
				return
			}
			keys[i].Column = column
		}
		limit(node.Input, plan.Top{Keys: keys, Limit: top.Limit})
	case *plan.With:
		limit(node.Input, top)
	case *plan.Sort:
		if top.Keys == nil {
			node.Limit = top.Limit
			limit(node.Input, node.Top)
		}
	case *plan.Aggregate:
		node.Top = top
	case *plan.Scan:
		if top.Keys == nil {
			node.Limit = top.Limit
		}
	}
}
