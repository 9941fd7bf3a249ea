package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// infer restates each condition on one column for all columns that the inner joins at and below
// a node make equal to it. The new ones cannot fail, and come last.
func (p pusher) infer(node *plan.Join, conditions []condition) []condition {
	var equal classes
	for _, c := range conditions {
		if sides := expr.CallOf(c.Expr, "equals"); sides != nil && areAlike(sides[0], sides[1]) {
			equal.unite(sides[0], sides[1])
		}
	}
	collectKeys(node, &equal)
	all, visible := slices.Clone(conditions), node.Columns()
	for _, c := range conditions {
		columns := expr.Columns(c.Expr)
		// A large set is better tested once: the joins' key filters carry the outcome across.
		if len(columns) != 1 || c.role != required || expr.CanFail(c.Expr) || expr.IsVolatile(c.Expr) || expr.HasSlots(c.Expr) {
			continue
		}
		for _, other := range equal.of(columns[0]) {
			if column, ok := other.(*expr.Column); ok && column != columns[0] && slices.Contains(visible, column) {
				if restated, err := expr.Substitute(p.env, c.Expr, columns, []expr.Expr{column}); err == nil && !expr.CanFail(restated) {
					all = append(all, condition{restated, implied})
				}
			}
		}
	}
	return withoutRepeats(all)
}

func collectKeys(node plan.Node, equal *classes) {
	join, ok := node.(*plan.Join)
	if !ok || !isPlainInner(join) {
		return
	}
	for _, key := range join.Keys {
		if !key.NullSafe && areAlike(key.Left, key.Right) {
			equal.unite(key.Left, key.Right)
		}
	}
	collectKeys(join.Left, equal)
	collectKeys(join.Right, equal)
}

func isPlainInner(join *plan.Join) bool {
	return join.Kind == parse.InnerJoin && join.Strictness == parse.AllMatches
}

// areAlike reports whether values of two expressions that are equal cannot be told apart.
func areAlike(a, b expr.Expr) bool {
	t := a.Type().Bare()
	return t.Equal(b.Type().Bare()) && t.CanBeNullable() && !t.IsFloat()
}

// classes groups expressions that are equal to each other.
type classes struct {
	members [][]expr.Expr // some are empty
	number  expr.Map[*int]
}

func (c *classes) numberOf(e expr.Expr) *int {
	number, ok := c.number.Get(e)
	if !ok {
		number, c.members = new(len(c.members)), append(c.members, []expr.Expr{e})
		c.number.Put(e, number)
	}
	return number
}

func (c *classes) unite(a, b expr.Expr) {
	into, from := *c.numberOf(a), *c.numberOf(b)
	if into == from {
		return
	}
	for _, e := range c.members[from] {
		*c.numberOf(e) = into
	}
	c.members[into], c.members[from] = append(c.members[into], c.members[from]...), nil
}

// of returns e's class, or nothing if it is in none.
func (c *classes) of(e expr.Expr) []expr.Expr {
	if number, ok := c.number.Get(e); ok {
		return c.members[*number]
	}
	return nil
}
