package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A condition is one conjunct on its way down the plan. Lists of them are in the order
// of evaluation, since one that can fail relies on those before it.
type condition struct {
	expr.Expr
	// hint is set on a copy that only indexes may use; the original filters further up.
	hint bool
}

type pusher struct{ env *function.Env }

// pushFilters moves each condition as near to its table as it can go.
func pushFilters(env *function.Env, root *plan.Node) error { return pusher{env}.push(root, nil) }

// push makes *place give only the rows that satisfy the conditions.
func (p pusher) push(place *plan.Node, conditions []condition) error {
	switch node := (*place).(type) {
	case *plan.Filter:
		return p.filter(place, node, conditions)
	case *plan.Scan:
		for _, step := range node.Steps {
			node.Conditions = append(node.Conditions, step.Condition)
		}
		for _, c := range conditions {
			node.Conditions = append(node.Conditions, c.Expr)
		}
	case *plan.Project:
		return p.project(place, node, conditions)
	case *plan.Union:
		return p.union(node, conditions)
	case *plan.Join:
		return p.join(place, node, conditions)
	case *plan.Sort:
		return p.push(&node.Input, conditions)
	case *plan.Distinct:
		return p.through(place, &node.Input, node.Keys, true, conditions)
	case *plan.Window:
		return p.through(place, &node.Input, node.PartitionBy, true, conditions)
	case *plan.ArrayJoin:
		return p.through(place, &node.Input, node.Input.Columns(), node.Left, conditions)
	case *plan.Aggregate:
		if len(node.Keys) > 0 {
			return p.through(place, &node.Input, node.Keys, true, conditions)
		}
	}
	for _, input := range (*place).Inputs() {
		if err := p.push(input, nil); err != nil {
			return err
		}
	}
	return p.settle(place, conditions)
}

// settle applies conditions on top of *place.
func (p pusher) settle(place *plan.Node, conditions []condition) error {
	var list []expr.Expr
	for _, c := range conditions {
		if !c.hint {
			list = append(list, c.Expr)
		}
	}
	return addFilters(p.env, place, list)
}

// addFilters starts a new filter at each condition that can fail, so that it sees only
// the rows that passed those before it.
func addFilters(env *function.Env, place *plan.Node, conditions []expr.Expr) error {
	for len(conditions) > 0 {
		end := 1 + slices.IndexFunc(conditions[1:], expr.CanFail)
		if end == 0 {
			end = len(conditions)
		}
		joined, err := expr.And(env, conditions[:end]...)
		if err != nil {
			return err
		}
		*place, conditions = plan.NewFilter(*place, joined), conditions[end:]
	}
	return nil
}

func (p pusher) filter(place *plan.Node, node *plan.Filter, above []condition) error {
	var all []condition
	for _, e := range expr.Conjuncts(node.Condition) {
		switch constant, ok := e.(*expr.Const); {
		case !ok:
			all = append(all, condition{Expr: e})
		case !constant.IsTrue():
			*place = &plan.Values{Output: node.Output}
			return nil
		}
	}
	*place, all = node.Input, append(all, above...)
	if !expr.IsVolatile(node.Condition) {
		return p.push(place, all)
	}
	if err := p.push(place, hints(all)); err != nil {
		return err
	}
	return p.settle(place, all)
}

func hints(conditions []condition) (copies []condition) {
	for _, c := range conditions {
		if !expr.IsVolatile(c.Expr) {
			copies = append(copies, condition{c.Expr, true})
		}
	}
	return copies
}

// largestInlined keeps nested subqueries from doubling an expression at each level.
const largestInlined = 10_000

func (p pusher) project(place *plan.Node, node *plan.Project, conditions []condition) error {
	volatile := slices.ContainsFunc(node.Exprs, expr.IsVolatile)
	var below, above []condition
	for _, c := range conditions {
		inlined := condition{expr.Rename(c.Expr, node.Output, node.Exprs), c.hint}
		switch {
		case expr.Size(inlined.Expr) > largestInlined:
			above = append(above, c)
		case volatile || len(above) > 0 && expr.CanFail(inlined.Expr):
			above, below = append(above, c), append(below, hints([]condition{inlined})...)
		default:
			for _, e := range expr.Conjuncts(inlined.Expr) {
				below = append(below, condition{e, c.hint})
			}
		}
	}
	if err := p.push(&node.Input, below); err != nil {
		return err
	}
	return p.settle(place, above)
}

func (p pusher) union(node *plan.Union, conditions []condition) error {
	for i, branch := range node.Branches {
		own := slices.Clone(conditions)
		for j, c := range own {
			own[j].Expr = expr.Rename(c.Expr, node.Output, branch.Columns())
		}
		if err := p.push(&node.Branches[i], own); err != nil {
			return err
		}
	}
	return nil
}

// through pushes the conditions on the given columns into a node's input.
func (p pusher) through(place, input *plan.Node, columns []*expr.Column, keepsRows bool, conditions []condition) error {
	below, above := split(conditions, columns, keepsRows)
	if err := p.push(input, below); err != nil {
		return err
	}
	return p.settle(place, above)
}

// split parts the conditions on the given columns from the rest. One that can fail moves only
// if it will meet no value that it would not have met: keepsRows says that the node drops none.
func split(conditions []condition, columns []*expr.Column, keepsRows bool) (below, above []condition) {
	for _, c := range conditions {
		switch {
		case !expr.UsesOnly(c.Expr, columns):
			above = append(above, c)
		case !c.hint && expr.CanFail(c.Expr) && (!keepsRows || len(above) > 0):
			above, below = append(above, c), append(below, condition{c.Expr, true})
		default:
			below = append(below, c)
		}
	}
	return below, above
}
