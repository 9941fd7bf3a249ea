package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (p pusher) join(place *plan.Node, node *plan.Join, above []condition) error {
	above = p.simplifyOuter(node, above)
	all := node.Strictness == parse.AllMatches
	inner := node.Kind == parse.InnerJoin
	if inner && all {
		above = p.infer(node, above)
	}
	var left, right []condition
	if node.Kind == parse.LeftJoin || inner && (all || node.Asof != nil) {
		left, above = p.split(above, node.Left.Columns(), node.KeepsLeft() && node.Strictness != parse.AntiMatch)
	}
	if node.Kind == parse.RightJoin || inner && all {
		right, above = p.split(above, node.Right.Columns(), node.KeepsRight() && node.Strictness != parse.AntiMatch)
	}
	if inner && all { // FROM a, b WHERE a.x = b.x
		var on []expr.Expr
		above = slices.DeleteFunc(slices.Clone(above), func(c condition) bool {
			joins := c.role == required && !expr.CanFail(c.Expr)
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
	left, right = append(left, p.presentKeys(node, true)...), append(right, p.presentKeys(node, false)...)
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
		if !expr.UsesOnly(c.Expr, from) || expr.HasSlots(c.Expr) {
			continue
		}
		if c.role = max(c.role, implied); expr.CanFail(c.Expr) {
			c.role = hint
		}
		mirrored = append(mirrored, condition{expr.Rename(c.Expr, from, to), c.role})
	}
	return mirrored
}

// takeResidual takes out of ON the conditions on a side whose unmatched rows are dropped anyway.
func (p pusher) takeResidual(node *plan.Join) (left, right []condition, err error) {
	if node.Residual == nil || expr.IsVolatile(node.Residual) {
		return nil, nil, nil
	}
	rest, err := p.conjuncts(condition{Expr: node.Residual})
	if err != nil {
		return nil, nil, err
	}
	if !node.KeepsLeft() {
		left, rest = p.split(rest, node.Left.Columns(), false)
	}
	if !node.KeepsRight() {
		right, rest = p.split(rest, node.Right.Columns(), false)
	}
	node.Residual = nil
	return left, right, node.On(p.env, exprsOf(rest)) // factoring may have brought out a key
}
