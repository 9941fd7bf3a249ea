package unnest

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// domain returns the distinct values that some parameters have in the outer rows.
func (u *unnester) domain(params []*expr.Column) plan.Node {
	if u.shared == nil {
		u.shared = &plan.Materialized{Name: "outer rows", Query: u.outer}
	}
	rows := &plan.Reread{Table: u.shared, Sources: slices.Clone(params)}
	for _, param := range params {
		rows.Output = append(rows.Output, expr.ColumnFor(param))
	}
	return &plan.Aggregate{Unary: plan.Unary{Input: rows}, Keys: rows.Output}
}

// same returns the conditions that pair two lists of columns. NULL equals NULL, as it is a value of a parameter.
func (u *unnester) same(left, right []*expr.Column) (conditions []expr.Expr, err error) {
	conditions = make([]expr.Expr, len(left))
	for i := range left {
		if conditions[i], err = expr.NewCall(u.env, "isNotDistinctFrom", left[i], right[i]); err != nil {
			return nil, err
		}
	}
	return conditions, nil
}

// supply gives each row the values of the parameters for which it satisfies the conditions,
// which use no others. It returns the columns that hold them.
func (u *unnester) supply(place *plan.Node, conditions []expr.Expr, params []*expr.Column) ([]*expr.Column, error) {
	columns := make([]*expr.Column, len(params))
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition expr.Expr) bool {
		column, at := u.standIn(condition, params)
		if column == nil || columns[at] != nil {
			return false
		}
		columns[at] = column
		return true
	})
	var missing []*expr.Column
	for i, param := range params {
		if columns[i] == nil {
			missing = append(missing, param)
		}
	}
	var domain plan.Node
	if len(missing) > 0 {
		domain = u.domain(missing)
		for i, param := range missing {
			columns[slices.Index(params, param)] = domain.Columns()[i]
		}
	}
	for i, condition := range conditions {
		conditions[i] = expr.Rename(condition, params, columns)
	}
	if domain != nil {
		join := &plan.Join{Left: *place, Right: domain, Kind: parse.InnerJoin, Strictness: parse.AllMatches}
		*place = join
		return columns, join.On(u.env, conditions)
	}
	all, err := expr.And(u.env, conditions...)
	*place = plan.NewFilter(*place, all)
	return columns, err
}

// standIn matches a condition that same has made: a column that already holds the parameter at some position.
func (u *unnester) standIn(condition expr.Expr, params []*expr.Column) (column *expr.Column, at int) {
	sides := expr.CallOf(condition, "isNotDistinctFrom")
	if sides == nil || !sides[0].Type().Equal(sides[1].Type()) || u.usesParams(sides[0]) {
		return nil, 0
	}
	column, _ = sides[0].(*expr.Column)
	if at = slices.Index(expr.List(params), sides[1]); at < 0 {
		return nil, 0
	}
	return column, at
}

func (u *unnester) paramsIn(list []expr.Expr) []*expr.Column {
	return slices.DeleteFunc(expr.Columns(list...), func(c *expr.Column) bool { return !slices.Contains(u.params, c) })
}

// restate returns expressions over a plan's rows without their parameters, and the conditions that then remain.
func (u *unnester) restate(place *plan.Node, list, conditions []expr.Expr) (restated, remaining []expr.Expr, err error) {
	if restated = slices.Clone(list); !slices.ContainsFunc(list, u.usesParams) {
		return restated, conditions, nil
	}
	params := u.paramsIn(slices.Concat(list, conditions))
	columns, err := u.supply(place, conditions, params)
	if err != nil {
		return nil, nil, err
	}
	for i, e := range list {
		restated[i] = expr.Rename(e, params, columns)
	}
	remaining, err = u.same(columns, params)
	return restated, remaining, err
}

// keys returns columns such that the rows of one outer row are exactly those of one of their values,
// and the conditions that say of which.
func (u *unnester) keys(place *plan.Node, conditions []expr.Expr) (keys []*expr.Column, remaining []expr.Expr, err error) {
	if slices.ContainsFunc(conditions, func(condition expr.Expr) bool { return u.innerSide(condition) == nil }) {
		params := u.paramsIn(conditions)
		if keys, err = u.supply(place, conditions, params); err != nil {
			return nil, nil, err
		}
		remaining, err = u.same(keys, params)
		return keys, remaining, err
	}
	for _, condition := range conditions {
		side := u.innerSide(condition)
		key := plan.Compute(place, side)
		keys = append(keys, key)
		remaining = append(remaining, expr.Replace(condition, func(e expr.Expr) expr.Expr {
			if e == side {
				return key
			}
			return nil
		}))
	}
	return keys, remaining, nil
}

// innerSide matches an equality between the inner and the outer row that at most one inner value satisfies.
func (u *unnester) innerSide(condition expr.Expr) expr.Expr {
	sides := append(slices.Clone(expr.CallOf(condition, "equals")), expr.CallOf(condition, "isNotDistinctFrom")...)
	for i, inner := range sides {
		outer := sides[1-i]
		a, b := inner.Type().Bare(), outer.Type().Bare()
		if !u.usesParams(inner) && len(expr.Columns(inner)) > 0 && expr.UsesOnly(outer, u.params) && (a.Equal(b) || a.IsInteger() && b.IsInteger()) {
			return inner
		}
	}
	return nil
}
