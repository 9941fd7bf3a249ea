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
	role role
}

// A role says whether a condition must be tested.
type role uint8

const (
	required role = iota
	// implied follows from one that is tested further up, and is tested too if it reaches a source.
	implied
	// hint is such a copy that only indexes may use.
	hint
)

type pusher struct{ env *function.Env }

// pushFilters moves each condition as near to its table as it can go. It may run more than once.
func (o *optimizer) pushFilters(root *plan.Node) error { return pusher{o.env}.push(root, nil) }

// choosesPartsForFinal reports whether a FINAL reads a virtual column. A condition on one must reach the scan
// whatever the settings, since it decides which parts are merged.
func choosesPartsForFinal(root *plan.Node) (chooses bool) {
	_ = rewrite(root, func(_ *plan.Node, scan *plan.Scan) error {
		for _, column := range scan.Output {
			origin, _ := scan.Table.OriginOf(column)
			chooses = chooses || scan.Final && origin.Virtual
		}
		return nil
	})
	return chooses
}

// push makes *place give only the rows that satisfy the conditions.
func (p pusher) push(place *plan.Node, conditions []condition) error {
	if conditions = withoutRepeats(conditions); slices.ContainsFunc(conditions, func(c condition) bool { return expr.IsFalse(c.Expr) }) {
		*place = &plan.Values{Output: (*place).Columns()}
		return nil
	}
	switch node := (*place).(type) {
	case *plan.Filter:
		return p.filter(place, node, conditions)
	case *plan.Scan:
		node.Conditions = append(plan.Exprs(node), exprsOf(conditions)...)
	case *plan.Numbers:
		node.Conditions = exprsOf(conditions)
	case *plan.With:
		for _, input := range node.Inputs()[1:] {
			if err := p.push(input, nil); err != nil {
				return err
			}
		}
		return p.push(&node.Input, conditions)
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

// withoutRepeats keeps each condition at its first place, in the strongest of its roles. It drops what is always true.
func withoutRepeats(conditions []condition) (kept []condition) {
	var places expr.Map[int]
	for _, c := range conditions {
		if constant, ok := c.Expr.(*expr.Const); ok && constant.IsTrue() {
			continue
		}
		at, seen := places.Get(c.Expr)
		switch {
		case !seen:
			places.Put(c.Expr, len(kept))
			kept = append(kept, c)
		case expr.IsVolatile(c.Expr) || c.role < kept[at].role && expr.CanFail(c.Expr):
			kept = append(kept, c)
		default:
			kept[at].role = min(kept[at].role, c.role)
		}
	}
	return kept
}

func exprsOf(conditions []condition) []expr.Expr {
	list := make([]expr.Expr, len(conditions))
	for i, c := range conditions {
		list[i] = c.Expr
	}
	return list
}

// settle applies conditions on top of *place.
func (p pusher) settle(place *plan.Node, conditions []condition) error {
	_, isCTE := (*place).(*plan.CTE)
	isSource := isCTE || len((*place).Inputs()) == 0
	tested := slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool { return c.role == hint || c.role == implied && !isSource })
	return addFilters(p.env, place, exprsOf(tested))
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
	all, err := p.conjuncts(condition{Expr: node.Condition})
	if err != nil {
		return err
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

func (p pusher) conjuncts(c condition) (list []condition, err error) {
	conjuncts, err := expr.Factor(p.env, c.Expr)
	for _, e := range conjuncts {
		list = append(list, condition{e, c.role})
	}
	return list, err
}

func hints(conditions []condition) (copies []condition) {
	for _, c := range conditions {
		if !expr.IsVolatile(c.Expr) {
			copies = append(copies, condition{c.Expr, hint})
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
		inlined := condition{expr.Rename(c.Expr, node.Output, node.Exprs), c.role}
		switch {
		case expr.Size(inlined.Expr) > largestInlined:
			above = append(above, c)
		case volatile || len(above) > 0 && expr.CanFail(inlined.Expr):
			above, below = append(above, c), append(below, hints([]condition{inlined})...)
		default:
			conjuncts, err := p.conjuncts(condition{p.folded(inlined.Expr), c.role})
			if below = append(below, conjuncts...); err != nil {
				return err
			}
		}
	}
	if err := p.push(&node.Input, below); err != nil {
		return err
	}
	return p.settle(place, above)
}

// folded evaluates what inlining has made constant, as in a branch of a union that has a constant column.
func (p pusher) folded(e expr.Expr) expr.Expr {
	simpler, err := expr.Rewrite(p.env, e, func(part expr.Expr) expr.Expr {
		if call, ok := part.(*expr.Call); ok && expr.IsFoldable(call) {
			if value, err := expr.Evaluate(p.env, call); err == nil {
				return value
			}
		}
		return nil
	})
	if err != nil {
		return e
	}
	return simpler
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
	below, above := p.split(conditions, columns, keepsRows)
	if err := p.push(input, below); err != nil {
		return err
	}
	return p.settle(place, above)
}

// split parts the conditions on the given columns from the rest. One that can fail moves only
// if it will meet no value that it would not have met: keepsRows says that the node drops none.
func (p pusher) split(conditions []condition, columns []*expr.Column, keepsRows bool) (below, above []condition) {
	for _, c := range conditions {
		switch {
		case !expr.UsesOnly(c.Expr, columns):
			if above = append(above, c); expr.CallOf(c.Expr, "or") != nil {
				below = append(below, p.weakened(c, columns)...)
			}
		case c.role != hint && expr.CanFail(c.Expr) && (!keepsRows || len(above) > 0):
			above, below = append(above, c), append(below, condition{c.Expr, hint})
		default:
			below = append(below, c)
		}
	}
	return below, above
}

// weakened returns what an OR says of some columns alone, if each of its branches says something:
// (a = 1 AND b = 2) OR (a = 3 AND b = 4) implies a = 1 OR a = 3.
func (p pusher) weakened(c condition, columns []*expr.Column) []condition {
	weaker := p.restrict(c.Expr, columns)
	if weaker == nil {
		return nil
	}
	conjuncts, _ := p.conjuncts(condition{weaker, max(c.role, implied)}) // it is optional
	return conjuncts
}

// restrict returns a condition on some columns that follows from e, or nil.
func (p pusher) restrict(e expr.Expr, columns []*expr.Column) expr.Expr {
	if expr.UsesOnly(e, columns) && !expr.CanFail(e) && !expr.IsVolatile(e) {
		return e
	}
	operands, connect := expr.CallOf(e, "and"), expr.And
	isOr := operands == nil
	if isOr {
		operands, connect = expr.CallOf(e, "or"), expr.Or
	}
	var kept []expr.Expr
	for _, operand := range operands {
		if weaker := p.restrict(operand, columns); weaker != nil {
			kept = append(kept, weaker)
		} else if isOr {
			return nil
		}
	}
	joined, err := connect(p.env, kept...)
	if kept == nil || err != nil {
		return nil
	}
	return joined
}
