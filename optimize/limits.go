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
			sortBranches(node)
		}
	case *plan.Union:
		for _, branch := range node.Branches {
			if top.Keys == nil {
				limit(branch, top)
			}
		}
	case *plan.Aggregate:
		node.Top = top
	case *plan.Scan:
		if top.Keys == nil {
			node.Limit = top.Limit
		}
	}
}

// mostSortedTwice keeps the second sort cheap beside the reading that the first may spare.
const mostSortedTwice = 1 << 16

// sortBranches has each scan in a union give only its own first rows, which it may find by an index.
func sortBranches(sort *plan.Sort) {
	project, ok := sort.Input.(*plan.Project)
	if !ok {
		project = plan.PassThrough(sort.Input)
	}
	union, ok := project.Input.(*plan.Union)
	if !ok || sort.Limit > mostSortedTwice || slices.ContainsFunc(project.Exprs, expr.IsVolatile) {
		return
	}
	for i, branch := range union.Branches {
		own := &plan.Sort{Unary: plan.Unary{Input: branch}, Top: plan.Top{Keys: slices.Clone(sort.Keys), Limit: sort.Limit}}
		for j, key := range own.Keys {
			if own.Keys[j].Column, ok = expr.Rename(definition(project, key.Column), union.Output, branch.Columns()).(*expr.Column); !ok {
				return
			}
		}
		if _, _, scan := rowsOfTop(own); scan != nil {
			union.Branches[i] = own
		}
	}
}
