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

// OnWritten is On for the conditions of an ON clause. Where that is an OR with an equality between the
// sides in each branch, ClickHouse makes keys of those, and so compares their floats by their bits.
func (j *Join) OnWritten(env *function.Env, conditions []expr.Expr) error {
	if len(conditions) != 1 || expr.CallOf(conditions[0], "or") == nil {
		return j.On(env, conditions)
	}
	var branches []expr.Expr
	for _, branch := range expr.Disjuncts(conditions[0]) {
		terms, hasKey := expr.Conjuncts(branch), false
		for i, term := range terms {
			comparison, sides := j.Comparison(term)
			if !isEquality(comparison) {
				continue
			}
			var err error
			if terms[i], err = byBits(env, term, comparison, sides); err != nil {
				return err
			}
			hasKey = true
		}
		if !hasKey {
			return j.On(env, conditions)
		}
		all, err := expr.And(env, terms...)
		if err != nil {
			return err
		}
		branches = append(branches, all)
	}
	either, err := expr.NewCall(env, "or", branches...)
	if err != nil {
		return err
	}
	return j.On(env, []expr.Expr{either})
}

// byBits restates an equality of floats as one of their bits.
func byBits(env *function.Env, equality expr.Expr, comparison string, sides Sides) (expr.Expr, error) {
	if common := keyType(sides.Left.Type().Plain(), sides.Right.Type().Plain(), false); common == nil || !common.IsFloat() {
		return equality, nil
	}
	sides, err := sides.As(env, types.Float64)
	if err != nil {
		return nil, err
	}
	for _, side := range []*expr.Expr{&sides.Left, &sides.Right} {
		if *side, err = expr.NewCall(env, "reinterpretAsUInt64", *side); err != nil {
			return nil, err
		}
	}
	return expr.NewCall(env, comparison, sides.Left, sides.Right)
}

// Comparison reads a condition as "left comparison right" between the join's sides, whose types may
// still differ. It returns "" for any other condition.
func (j *Join) Comparison(condition expr.Expr) (string, Sides) {
	call, ok := condition.(*expr.Call)
	if !ok || mirrored[call.Func.Name] == "" || expr.IsVolatile(call) {
		return "", Sides{}
	}
	comparison, left, right := call.Func.Name, call.Args[0], call.Args[1]
	if isOf(left, j.Right) {
		comparison, left, right = mirrored[comparison], right, left
	}
	if !isOf(left, j.Left) || !isOf(right, j.Right) {
		return "", Sides{}
	}
	return comparison, Sides{left, right}
}

func isEquality(comparison string) bool {
	return comparison == "equals" || comparison == "isNotDistinctFrom"
}

// take makes a key of a condition, if it compares one side with the other.
func (j *Join) take(env *function.Env, condition expr.Expr) (bool, error) {
	comparison, sides := j.Comparison(condition)
	if comparison == "" || !isEquality(comparison) && (j.Strictness != parse.AsofMatch || j.Asof != nil) {
		return false, nil
	}
	key := JoinKey{NullSafe: comparison == "isNotDistinctFrom"}
	common := keyType(sides.Left.Type().Plain(), sides.Right.Type().Plain(), key.NullSafe)
	if common == nil {
		return false, nil
	}
	sides, err := sides.As(env, common)
	if err != nil {
		return false, err
	}
	key.Left, key.Right = Compute(&j.Left, sides.Left), Compute(&j.Right, sides.Right)
	if isEquality(comparison) {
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

// As converts both sides to a type. Each stays Nullable if it is.
func (s Sides) As(env *function.Env, t *types.Type) (_ Sides, err error) {
	for _, side := range []*expr.Expr{&s.Left, &s.Right} {
		own := t
		if (*side).Type().IsNullable() {
			own = types.Nullable(t)
		}
		if !(*side).Type().Plain().Equal(own) {
			if *side, err = expr.Cast(env, *side, own); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}
