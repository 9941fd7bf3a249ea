package bind

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A lookup is a correlated subquery turned into a join: each outer row takes its
// value from one row of right that satisfies the conditions, or else the default.
type lookup struct {
	right      plan.Node
	conditions []expr.Expr
}

func (l *lookup) provide(st *stage, _ *expr.Column) error {
	for _, column := range l.right.Columns() {
		st.has[column] = true // for the conditions alone
	}
	conditions, err := each(l.conditions, st.prepare)
	if err != nil {
		return err
	}
	join := &plan.Join{Left: st.node, Right: l.right, Kind: parse.LeftJoin, Strictness: parse.AnyMatch}
	if err := join.On(st.block.env, conditions); err != nil {
		return err
	}
	st.push(join)
	return nil
}

func (b *block) isBorrowed(e expr.Expr) bool {
	return slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool { return slices.Contains(b.borrowed, c) })
}

// correlation takes the conditions on the outer query's columns out of a subquery's WHERE.
func (b *block) correlation(others ...expr.Expr) (conditions []expr.Expr, err error) {
	syntax := b.syntax
	if b.where == nil || slices.ContainsFunc(others, b.isBorrowed) || syntax.GroupBy != nil || syntax.Having != nil ||
		len(b.windows) > 0 || syntax.LimitBy != nil || b.offset > 0 || b.limit == 0 {
		return nil, errs.Unsupported("a correlated subquery that has GROUP BY, HAVING, a window or OFFSET, or uses outer columns outside WHERE")
	}
	var local []expr.Expr
	for _, condition := range expr.Conjuncts(b.where) {
		if b.isBorrowed(condition) {
			conditions = append(conditions, condition)
		} else {
			local = append(local, condition)
		}
	}
	b.where, err = expr.And(b.env, local...)
	return conditions, err
}

func (s *scope) correlatedExists(inner *block) (expr.Expr, error) {
	conditions, err := inner.correlation()
	if err != nil || len(inner.aggregates) > 0 { // an aggregate always gives its one row
		return expr.Bool(true), err
	}
	rows, err := inner.filtered()
	if err != nil {
		return nil, err
	}
	found := rows.column(expr.Bool(true))
	s.block.deferred[found] = &lookup{rows.node, conditions}
	return found, nil
}

// correlatedScalar groups the subquery's rows by their side of its equalities with the outer row.
func (s *scope) correlatedScalar(inner *block) (expr.Expr, error) {
	if len(inner.selected) != 1 || inner.limit != plan.NoLimit && len(inner.aggregates) == 0 {
		return nil, errs.Unsupported("a correlated scalar subquery with several columns or with LIMIT")
	}
	value := inner.selected[0].Expr
	if inner.syntax.From == nil && inner.where == nil && len(inner.deferred) == 0 {
		return expr.Cast(s.env, value, value.Type().OrNull())
	}
	var arguments []expr.Expr
	for _, call := range inner.aggregates {
		arguments = append(arguments, call.args...)
	}
	conditions, err := inner.correlation(append(arguments, value)...)
	if err == nil && len(inner.aggregates) == 0 {
		value, err = inner.onlyValue(value)
	}
	if err != nil {
		return nil, err
	}
	outerSides := make([]expr.Expr, len(conditions))
	for i, condition := range conditions {
		sides := slices.Clone(expr.CallOf(condition, "equals"))
		if len(sides) == 2 && inner.isBorrowed(sides[0]) {
			slices.Reverse(sides)
		}
		if len(sides) != 2 || inner.isBorrowed(sides[0]) || !expr.UsesOnly(sides[1], inner.borrowed) {
			return nil, errs.Unsupported("a scalar subquery that is correlated by %s, which is no equality", condition)
		}
		inner.keys, outerSides[i] = append(inner.keys, sides[0]), sides[1]
	}
	return s.lookUpGroup(inner, value, outerSides)
}

// onlyValue returns the aggregate that gives the value of a group's one row, and fails for more.
func (b *block) onlyValue(value expr.Expr) (expr.Expr, error) {
	first, err := b.aggregate("any", nil, value)
	if err != nil {
		return nil, err
	}
	rows, err := b.aggregate("count", nil)
	if err != nil {
		return nil, err
	}
	many, err := b.apply("greater", rows, expr.Unsigned(1))
	if err != nil {
		return nil, err
	}
	failed, err := b.apply("throwIf", many, expr.Text(manyRows))
	if err != nil {
		return nil, err
	}
	return b.apply("if", failed, first, first)
}

func (s *scope) lookUpGroup(inner *block, value expr.Expr, outerSides []expr.Expr) (expr.Expr, error) {
	groups, err := inner.filtered()
	if err == nil {
		err = inner.group(groups)
	}
	if err == nil {
		value, err = expr.Cast(s.env, value, value.Type().Plain().OrNull())
	}
	if err != nil {
		return nil, err
	}
	columns, err := groups.compute(append(slices.Clone(inner.keys), value)...)
	if err != nil {
		return nil, err
	}
	join := &lookup{right: groups.node}
	for i, side := range outerSides {
		condition, err := s.apply("equals", side, columns[i])
		if err != nil {
			return nil, err
		}
		join.conditions = append(join.conditions, condition)
	}
	result := columns[len(outerSides)]
	s.block.deferred[result] = join
	return result, nil
}
