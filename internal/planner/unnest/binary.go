package unnest

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (u *unnester) join(node *plan.Join) (conditions []expr.Expr, err error) {
	if conditions, err = u.pull(&node.Left); err != nil {
		return nil, err
	}
	on, err := u.pull(&node.Right)
	if err != nil {
		return nil, err
	}
	if node.Residual != nil && u.usesParams(node.Residual) {
		on, node.Residual = append(on, expr.Conjuncts(node.Residual)...), nil
	}
	switch inner := node.Kind == parse.InnerJoin && node.Strictness == parse.AllMatches; {
	case inner && (len(conditions) == 0 || len(on) == 0):
		conditions = append(conditions, on...)
		on = slices.DeleteFunc(slices.Clone(conditions), u.usesParams)
		conditions = slices.DeleteFunc(conditions, func(e expr.Expr) bool { return !u.usesParams(e) })
	case inner || node.Kind == parse.LeftJoin: // the left rows carry the parameters to the right ones
		if on, conditions, err = u.restate(&node.Left, on, conditions); err != nil {
			return nil, err
		}
	default:
		return nil, errs.Unsupported("outer columns in an input of a RIGHT, FULL, PASTE or INNER ANY join of a subquery")
	}
	return conditions, node.On(u.env, on)
}

// withParams makes a branch end in a column for each parameter.
func (u *unnester) withParams(branch *plan.Node) ([]*expr.Column, error) {
	own := (*branch).Columns()
	conditions, err := u.pull(branch)
	if err != nil {
		return nil, err
	}
	columns, err := u.supply(branch, conditions, u.params)
	if err != nil {
		return nil, err
	}
	project := plan.Select(*branch, own)
	for i, column := range columns {
		columns[i] = project.Add(column)
	}
	*branch = project
	return columns, nil
}

func (u *unnester) union(node *plan.Union) ([]expr.Expr, error) {
	for i := range node.Branches {
		if _, err := u.withParams(&node.Branches[i]); err != nil {
			return nil, err
		}
	}
	columns := u.newParamColumns()
	node.Output = slices.Concat(node.Output, columns)
	return u.same(columns, u.params)
}

func (u *unnester) intersect(node *plan.Intersect) ([]expr.Expr, error) {
	columns, err := u.withParams(&node.Left)
	if err == nil {
		_, err = u.withParams(&node.Right)
	}
	if err != nil {
		return nil, err
	}
	return u.same(columns, u.params)
}

// reread meets the outer rows of a subquery further in, which depend on these parameters in turn.
func (u *unnester) reread(node *plan.Reread) (_ []expr.Expr, err error) {
	if u.keyed[node.Table] == nil {
		if u.keyed[node.Table], err = u.withParams(&node.Table.Query); err != nil {
			return nil, err
		}
	}
	columns := u.newParamColumns()
	node.Sources, node.Output = slices.Concat(node.Sources, u.keyed[node.Table]), slices.Concat(node.Output, columns)
	return u.same(columns, u.params)
}

func (u *unnester) newParamColumns() (columns []*expr.Column) {
	for _, param := range u.params {
		columns = append(columns, expr.ColumnFor(param))
	}
	return columns
}
