package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (p pusher) join(place *plan.Node, node *plan.Join, above []condition) error {
	all := node.Strictness == parse.AllMatches
	inner := node.Kind == parse.InnerJoin
	var left, right []condition
	if node.Kind == parse.LeftJoin || inner && (all || node.Asof != nil) {
		left, above = split(above, node.Left.Columns(), node.KeepsLeft() && node.Strictness != parse.AntiMatch)
	}
	if node.Kind == parse.RightJoin || inner && all {
		right, above = split(above, node.Right.Columns(), node.KeepsRight() && node.Strictness != parse.AntiMatch)
	}
	if inner && all { // FROM a, b WHERE a.x = b.x
		var on []expr.Expr
		above = slices.DeleteFunc(slices.Clone(above), func(c condition) bool {
			joins := !c.hint && !expr.CanFail(c.Expr)
			if joins {
				on = append(on, c.Expr)
			}
			return joins
		})
		if err := node.On(p.env, on); err != nil {
			return err
		}
	}
	left, right = append(left, mirror(node, right, false)...), append(right, mirror(node, left, true)...)
	ownLeft, ownRight, err := p.takeResidual(node)
	if err != nil {
		return err
	}
	if err := p.push(&node.Left, append(left, ownLeft...)); err != nil {
		return err
	}
	if err := p.push(&node.Right, append(right, ownRight...)); err != nil {
		return err
	}
	return p.settle(place, above)
}

// mirror restates the conditions on one side's keys for the other side.
func mirror(node *plan.Join, conditions []condition, toRight bool) (mirrored []condition) {
	var from, to []*expr.Column
	for _, key := range node.Keys {
		if key.Left.Type().Equal(key.Right.Type()) {
			from, to = append(from, key.Left), append(to, key.Right)
		}
	}
	if !toRight {
		from, to = to, from
	}
	for _, c := range conditions {
		if expr.UsesOnly(c.Expr, from) {
			mirrored = append(mirrored, condition{expr.Rename(c.Expr, from, to), c.hint || expr.CanFail(c.Expr)})
		}
	}
	return mirrored
}

// takeResidual takes out of ON the conditions on a side whose unmatched rows are dropped anyway.
func (p pusher) takeResidual(node *plan.Join) (left, right []condition, err error) {
	if node.Residual == nil || expr.IsVolatile(node.Residual) {
		return nil, nil, nil
	}
	var rest []condition
	for _, e := range expr.Conjuncts(node.Residual) {
		rest = append(rest, condition{Expr: e})
	}
	if !node.KeepsLeft() {
		left, rest = split(rest, node.Left.Columns(), false)
	}
	if !node.KeepsRight() {
		right, rest = split(rest, node.Right.Columns(), false)
	}
	var remaining []expr.Expr
	for _, c := range rest {
		remaining = append(remaining, c.Expr)
	}
	if node.Residual = nil; len(remaining) > 0 {
		node.Residual, err = expr.And(p.env, remaining...)
	}
	return left, right, err
}
