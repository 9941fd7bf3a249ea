package plan

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// mirrored gives the comparison that holds with the sides swapped.
var mirrored = map[string]string{
	"equals": "equals", "isNotDistinctFrom": "isNotDistinctFrom",
	"less": "greater", "lessOrEquals": "greaterOrEquals", "greater": "less", "greaterOrEquals": "lessOrEquals",
}

// On adds conditions to the join, and sets Output to all columns of both sides. An
// equality between the sides becomes a key, which that side computes.
func (j *Join) On(env *function.Env, conditions []expr.Expr) error {
	var residual []expr.Expr
	if j.Residual != nil {
		residual = append(residual, j.Residual)
	}
	for _, condition := range conditions {
		taken, err := j.take(env, condition)
		if err != nil {
			return err
		}
		if !taken {
			residual = append(residual, condition)
		}
	}
	if j.Strictness == parse.AsofMatch && j.Asof == nil {
		return errors.New("ASOF JOIN needs one inequality between its sides")
	}
	j.Output = slices.Concat(j.Left.Columns(), j.Right.Columns())
	var err error
	if len(residual) > 0 {
		j.Residual, err = expr.And(env, residual...)
	}
	return err
}

// take makes a key of a condition, if it compares one side with the other.
func (j *Join) take(env *function.Env, condition expr.Expr) (bool, error) {
	call, ok := condition.(*expr.Call)
	if !ok || mirrored[call.Func.Name] == "" || expr.IsVolatile(call) {
		return false, nil
	}
	comparison, left, right := call.Func.Name, call.Args[0], call.Args[1]
	if isOf(left, j.Right) {
		comparison, left, right = mirrored[comparison], right, left
	}
	isEquality := mirrored[comparison] == comparison
	if !isOf(left, j.Left) || !isOf(right, j.Right) || !isEquality && (j.Strictness != parse.AsofMatch || j.Asof != nil) {
		return false, nil
	}
	key := JoinKey{NullSafe: comparison == "isNotDistinctFrom"}
	common := keyType(left.Type().Plain(), right.Type().Plain(), key.NullSafe)
	if common == nil {
		return false, nil
	}
	var err error
	if key.Left, err = computeKey(env, &j.Left, left, common); err != nil {
		return false, err
	}
	if key.Right, err = computeKey(env, &j.Right, right, common); err != nil {
		return false, err
	}
	if isEquality {
		j.Keys = append(j.Keys, key)
	} else {
		j.Asof = &Asof{key, comparison}
	}
	return true, nil
}

func isOf(e expr.Expr, side Node) bool {
	return len(expr.Columns(e)) > 0 && expr.UsesOnly(e, side.Columns())
}

// keyType returns the type in which equal values of two types are the same, or nil.
func keyType(left, right *types.Type, nullSafe bool) *types.Type {
	if !nullSafe {
		left, right = left.Bare(), right.Bare()
	}
	common, err := types.Common(left, right)
	if err != nil && left.IsInteger() && right.IsInteger() && max(left.Width(), right.Width()) == 8 {
		return types.Int128
	}
	return common
}

func computeKey(env *function.Env, side *Node, value expr.Expr, t *types.Type) (*expr.Column, error) {
	if value.Type().IsNullable() {
		t = types.Nullable(t)
	}
	if !value.Type().Plain().Equal(t) {
		var err error
		if value, err = expr.Cast(env, value, t); err != nil {
			return nil, err
		}
	}
	return Compute(side, value), nil
}
