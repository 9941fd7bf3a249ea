package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

func (b *block) hasFill() bool {
	return slices.ContainsFunc(b.order, func(key orderKey) bool { return key.Fill != nil })
}

func (b *block) buildFill(st *stage, keys []plan.SortKey, results []*expr.Column) error {
	node := &plan.Fill{Unary: st.input()}
	for i, key := range keys {
		switch fill := b.order[i].Fill; {
		case fill != nil:
			filled, err := b.fillKey(key, fill)
			if err != nil {
				return fmt.Errorf("WITH FILL of %s: %w", key.Column, err)
			}
			node.Keys = append(node.Keys, filled)
		case len(node.Keys) == 0:
			node.Prefix = append(node.Prefix, key.Column)
		}
	}
	isKey := func(column *expr.Column) bool {
		return slices.ContainsFunc(keys, func(key plan.SortKey) bool { return key.Column == column })
	}
	if list := b.syntax.Interpolate; list != nil && len(list) == 0 {
		for _, column := range slices.DeleteFunc(expr.Columns(expr.List(results)...), isKey) {
			node.Interpolate = append(node.Interpolate, plan.Interpolation{Column: column, Expr: column})
		}
	}
	for _, item := range b.syntax.Interpolate {
		i := slices.Index(namesOf(b.selected), item.Column)
		if i < 0 || isKey(results[i]) {
			return fmt.Errorf("%s in INTERPOLATE must be a result column that is not in ORDER BY", item.Column)
		}
		value, err := b.interpolation(item, results, i)
		if err != nil {
			return err
		}
		node.Interpolate = append(node.Interpolate, plan.Interpolation{Column: results[i], Expr: value})
	}
	st.push(node)
	return nil
}

// interpolation binds an expression in which the result columns' names mean the row before.
func (b *block) interpolation(item parse.Interpolation, results []*expr.Column, position int) (expr.Expr, error) {
	if item.Expr == nil {
		return results[position], nil
	}
	value, err := b.lambdaBody(&parse.Lambda{Params: namesOf(b.selected), Body: item.Expr}, expr.List(results))
	if err != nil {
		return nil, err
	}
	if !expr.UsesOnly(value, results) {
		return nil, fmt.Errorf("INTERPOLATE of %s may use only result columns", item.Column)
	}
	return expr.Cast(b.env, value, results[position].Type())
}

func (b *block) fillKey(key plan.SortKey, fill *parse.Fill) (filled plan.FillKey, err error) {
	filled.SortKey = key
	t := key.Column.Type()
	if bare := t.Bare(); !bare.IsNumber() && !bare.IsDate() && !bare.IsDateTime() {
		return filled, fmt.Errorf("%s cannot be filled", t)
	}
	if filled.From, err = b.fillBound(fill.From, t); err != nil {
		return filled, err
	}
	if filled.To, err = b.fillBound(fill.To, t); err != nil {
		return filled, err
	}
	step := fill.Step
	if step == nil && key.Descending {
		step = &parse.Literal{Kind: parse.Number, Text: "-1"}
	} else if step == nil {
		step = &parse.Literal{Kind: parse.Number, Text: "1"}
	}
	if filled.Next, err = b.fillStep(key, step); err != nil || fill.Staleness == nil {
		return filled, err
	}
	filled.Stale, err = b.fillStep(key, fill.Staleness)
	return filled, err
}

func (b *block) fillBound(e parse.Expr, t *types.Type) (*expr.Const, error) {
	bound, err := b.optional(e)
	if bound == nil || err != nil {
		return nil, err
	}
	if bound, err = expr.Cast(b.env, bound, t); err != nil {
		return nil, err
	}
	return b.evaluate(bound)
}

// fillStep returns the key plus a constant, which must lead in the key's direction.
func (b *block) fillStep(key plan.SortKey, e parse.Expr) (expr.Expr, error) {
	step, err := b.constant(e)
	if err != nil {
		return nil, err
	}
	sign := vector.Compare(step.Value, 0, vector.Default(step.Type()), 0, vector.NullsHigh)
	if sign == 0 || sign < 0 != key.Descending {
		return nil, errors.New("the step must be positive for ASC and negative for DESC")
	}
	next, err := b.apply("plus", key.Column, step)
	if err != nil {
		return nil, err
	}
	return expr.Cast(b.env, next, key.Column.Type())
}
