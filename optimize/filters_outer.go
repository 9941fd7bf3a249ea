package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// simplifyOuter narrows the kind of a join whose unmatched rows, or matched ones, the conditions
// above it would drop anyway. It returns the conditions that must still be tested.
func (p pusher) simplifyOuter(node *plan.Join, above []condition) []condition {
	if node.Strictness == parse.AllMatches && node.KeepsRight() && p.rejectMissing(above, node.Left) {
		node.Kind = map[parse.JoinKind]parse.JoinKind{parse.RightJoin: parse.InnerJoin, parse.FullJoin: parse.LeftJoin}[node.Kind]
	}
	if node.Strictness == parse.AllMatches && node.KeepsLeft() && p.rejectMissing(above, node.Right) {
		node.Kind = map[parse.JoinKind]parse.JoinKind{parse.LeftJoin: parse.InnerJoin, parse.FullJoin: parse.RightJoin}[node.Kind]
	}
	if node.Kind != parse.LeftJoin || node.Strictness != parse.AllMatches && node.Strictness != parse.AnyMatch {
		return above
	}
	if i := slices.IndexFunc(above, func(c condition) bool { return meansUnmatched(c.Expr, node) }); i >= 0 {
		node.Strictness = parse.AntiMatch
		return slices.Delete(slices.Clone(above), i, i+1)
	}
	if node.Strictness == parse.AnyMatch && p.rejectMissing(above, node.Right) {
		node.Strictness = parse.SemiMatch
		return slices.DeleteFunc(slices.Clone(above), func(c condition) bool { return isMark(c.Expr, node.Right) })
	}
	return above
}

// isMark matches a column that is true in every row of a side.
func isMark(e expr.Expr, side plan.Node) bool {
	column, ok := e.(*expr.Column)
	if !ok || !slices.Contains(side.Columns(), column) {
		return false
	}
	constant := constantOf(side, column)
	return constant != nil && constant.IsTrue()
}

// constantOf returns the value of a column that a Project makes a constant, or nil.
func constantOf(node plan.Node, column *expr.Column) *expr.Const {
	for {
		project, ok := node.(*plan.Project)
		if !ok {
			return nil
		}
		e := definition(project, column)
		if column, ok = e.(*expr.Column); !ok {
			constant, _ := e.(*expr.Const)
			return constant
		}
		node = project.Input
	}
}

// meansUnmatched matches a condition that holds for exactly the left rows without a match.
func meansUnmatched(e expr.Expr, node *plan.Join) bool {
	if args := expr.CallOf(e, "not"); args != nil {
		return isMark(args[0], node.Right)
	}
	args := expr.CallOf(e, "isNull")
	return args != nil && args[0].Type().IsNullable() &&
		slices.ContainsFunc(node.Keys, func(key plan.JoinKey) bool { return !key.NullSafe && key.Right == args[0] })
}

// rejectMissing reports whether some condition fails wherever a side's columns hold their defaults.
func (p pusher) rejectMissing(conditions []condition, side plan.Node) bool {
	columns := side.Columns()
	return slices.ContainsFunc(conditions, func(c condition) bool { return p.rejects(c.Expr, columns) })
}

func (p pusher) rejects(e expr.Expr, missing []*expr.Column) bool {
	if args := expr.CallOf(e, "and"); args != nil {
		return slices.ContainsFunc(args, func(arg expr.Expr) bool { return p.rejects(arg, missing) })
	}
	if args := expr.CallOf(e, "or"); args != nil {
		return !slices.ContainsFunc(args, func(arg expr.Expr) bool { return !p.rejects(arg, missing) })
	}
	used := slices.DeleteFunc(expr.Columns(e), func(c *expr.Column) bool { return !slices.Contains(missing, c) })
	defaults := make([]expr.Expr, len(used))
	for i, column := range used {
		defaults[i] = expr.NewConst(column.Type(), vector.Default(column.Type()))
	}
	if len(used) == 0 || expr.IsVolatile(e) {
		return false
	}
	value, err := expr.Substitute(p.env, e, used, defaults)
	return err == nil && expr.IsFalse(value)
}

// presentKeys says that a side's keys are not NULL, if only its matched rows count and an outer join below may gain by it.
func (p pusher) presentKeys(node *plan.Join, isLeft bool) (conditions []condition) {
	side, kept := node.Right, node.KeepsRight()
	if isLeft {
		side, kept = node.Left, node.KeepsLeft()
	}
	if kept || !hasOuterJoin(side) {
		return nil
	}
	for _, key := range node.Keys {
		column := key.Right
		if isLeft {
			column = key.Left
		}
		if present, err := expr.NewCall(p.env, "isNotNull", column); err == nil && !key.NullSafe && column.Type().IsNullable() {
			conditions = append(conditions, condition{present, hint})
		}
	}
	return conditions
}

func hasOuterJoin(node plan.Node) bool {
	for join := range plan.AllOf[*plan.Join](node) {
		if join.KeepsLeft() || join.KeepsRight() {
			return true
		}
	}
	return false
}
