package optimize

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// chooseJoinMethods tells joins how to find their matches among fewer pairs than the keys alone leave.
// The residual stays whole, and still decides.
func (o *optimizer) chooseJoinMethods(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, join *plan.Join) error {
		join.LeftSorted = len(join.Keys) > 0 && comesSorted(join.Left, join.Keys[0].Left)
		if join.Residual == nil || join.Asof != nil || expr.IsVolatile(join.Residual) {
			return nil
		}
		conditions := slices.DeleteFunc(expr.Conjuncts(join.Residual), expr.HasSlots) // only the residual has them filled
		if len(join.Keys) == 0 {
			join.Alternatives = alternativesOf(o.env, join, conditions)
		}
		if join.Alternatives == nil && join.Strictness != parse.AnyMatch { // a band changes which match is first
			join.Band = bandOf(o.env, join, conditions)
		}
		return nil
	})
}

// comesSorted reports whether a column ascends in long runs, as the first of a sorting key does.
func comesSorted(node plan.Node, column *expr.Column) bool {
	at := slices.Index(node.Columns(), column)
	if at < 0 {
		return false
	}
	switch node := node.(type) {
	case *plan.Scan:
		origin, _ := node.Table.OriginOf(column)
		key := node.Table.SortingKey
		if len(key.Exprs) == 0 || key.Descending[0] || origin.Subcolumn != "" {
			return false
		}
		_, plain := key.Exprs[0].(*parse.Ident)
		return plain && slices.Index(key.Columns, origin.Name) == 0
	case *plan.Numbers:
		return true
	case *plan.Sort:
		return node.Keys[0].Column == column && !node.Keys[0].Descending
	case *plan.Project:
		return comesSorted(node.Input, sameValues(node.Exprs[at]))
	case *plan.Filter, *plan.Join:
		return comesSorted(*node.Inputs()[0], column)
	}
	return false
}

// alternativesOf finds an OR whose every branch has equalities between the sides, and returns those.
func alternativesOf(env *function.Env, join *plan.Join, conditions []expr.Expr) [][]plan.Sides {
	for _, condition := range conditions {
		var alternatives [][]plan.Sides
		for _, branch := range expr.Disjuncts(condition) {
			var keys []plan.Sides
			for _, e := range expr.Conjuncts(branch) {
				// Keys are equal by their bits, which for floats is not what equals means.
				if comparison, sides := comparedSides(env, join, e); comparison == "equals" && hasPlainEquality(sides) {
					keys = append(keys, sides)
				}
			}
			alternatives = append(alternatives, keys)
		}
		if !slices.ContainsFunc(alternatives, func(keys []plan.Sides) bool { return keys == nil }) {
			return alternatives
		}
	}
	return nil
}

func hasPlainEquality(sides plan.Sides) bool {
	t := sides.Left.Type().Bare()
	return t.CanBeNullable() && !t.IsFloat()
}

// bandOf finds inequalities that bound a right value from above, from below or both.
func bandOf(env *function.Env, join *plan.Join, conditions []expr.Expr) *plan.Band {
	var band plan.Band
	for _, condition := range conditions {
		comparison, sides := comparedSides(env, join, condition)
		if comparison == "" {
			continue
		}
		if t := sides.Left.Type().Bare(); !t.IsString() && (t.Storage() == nil || t.Width() > 8) {
			continue
		}
		switch comparison {
		case "greater", "greaterOrEquals":
			band.AtMost = cmp.Or(band.AtMost, &sides)
		case "less", "lessOrEquals":
			band.AtLeast = cmp.Or(band.AtLeast, &sides)
		}
	}
	if band == (plan.Band{}) {
		return nil
	}
	return &band
}

// comparedSides reads a condition as "left comparison right", with both in one type that compares as
// theirs do. It returns no comparison if either could fail, since they will be computed for every row.
func comparedSides(env *function.Env, join *plan.Join, condition expr.Expr) (string, plan.Sides) {
	comparison, sides := join.Comparison(condition)
	if comparison == "" {
		return "", sides
	}
	left, right := sides.Left.Type().Bare(), sides.Right.Type().Bare()
	if !left.Equal(right) {
		common, err := types.Common(left, right)
		if err != nil || !left.IsNative() || !right.IsNative() {
			return "", sides
		}
		if sides, err = sides.As(env, common); err != nil {
			return "", sides
		}
	}
	if expr.CanFail(sides.Left) || expr.CanFail(sides.Right) {
		return "", sides
	}
	return comparison, sides
}
