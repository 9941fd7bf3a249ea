package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

const maxCubeKeys = 12

func (b *block) isGrouped() bool {
	return b.syntax.GroupBy != nil || len(b.aggregates) > 0 || len(b.keys) > 0
}

// blanksKeys reports whether some rows have defaults in place of keys, as subtotals do.
func (b *block) blanksKeys() bool {
	return b.syntax != nil && (b.syntax.WithTotals || b.syntax.GroupBy != nil && b.syntax.GroupBy.Kind != parse.GroupPlain)
}

func (b *block) resolveGroupBy() error {
	group := b.syntax.GroupBy
	if group == nil {
		return nil
	}
	if group.All {
		for _, result := range b.selected {
			b.addImpliedKeys(result.Expr)
		}
	}
	written, err := b.keySet(group.Keys)
	if err != nil {
		return err
	}
	if group.All {
		written = b.keyPositions(b.keys)
	}
	// ClickHouse drops repeated and constant keys before it makes the sets of ROLLUP and CUBE.
	written = withoutRepeats(written)
	varying := slices.DeleteFunc(slices.Clone(written), func(i int) bool { return b.fixedValue(b.keys[i]) != nil })
	if len(varying) == 0 && (group.Kind == parse.GroupRollup || group.Kind == parse.GroupCube) {
		b.sets = [][]int{written}
		return nil
	}
	written = varying
	switch group.Kind {
	case parse.GroupPlain:
	case parse.GroupSets:
		b.sets, err = each(group.Sets, b.keySet)
	case parse.GroupRollup:
		for n := len(written); n >= 0; n-- {
			b.sets = append(b.sets, written[:n])
		}
	case parse.GroupCube:
		if len(written) > maxCubeKeys {
			return errs.Limit("CUBE takes at most %d keys", maxCubeKeys)
		}
		b.sets = subsets(written)
	}
	return err
}

func withoutRepeats(positions []int) []int {
	var firsts []int
	for _, position := range positions {
		if !slices.Contains(firsts, position) {
			firsts = append(firsts, position)
		}
	}
	return firsts
}

// keySet binds keys and returns their positions. GROUP BY (a, b) is GROUP BY a, b, also through an alias.
func (b *block) keySet(syntax []parse.Expr) ([]int, error) {
	lists, err := each(syntax, func(e parse.Expr) ([]expr.Expr, error) {
		if tuple, ok := e.(*parse.Call); ok && tuple.Name == "tuple" && len(tuple.Args) == 0 {
			return nil, nil
		}
		return b.positional(e)
	})
	var keys []expr.Expr
	for _, key := range slices.Concat(lists...) {
		keys = append(keys, fieldsOrSelf(key)...)
	}
	return b.keyPositions(keys), err
}

func fieldsOrSelf(key expr.Expr) []expr.Expr {
	if fields := expr.CallOf(key, "tuple"); fields != nil {
		return fields
	}
	return []expr.Expr{key}
}

// keyPositions adds those keys that are new.
func (b *block) keyPositions(keys []expr.Expr) []int {
	positions := make([]int, len(keys))
	for i, key := range keys {
		if positions[i] = b.keyPosition(key); positions[i] < 0 {
			positions[i], b.keys = len(b.keys), append(b.keys, key)
		}
	}
	return positions
}

func (b *block) keyPosition(e expr.Expr) int {
	return slices.IndexFunc(b.keys, func(key expr.Expr) bool { return expr.Equal(key, e) })
}

// addImpliedKeys adds, for GROUP BY ALL, the largest parts of e that hold no aggregate.
func (b *block) addImpliedKeys(e expr.Expr) {
	expr.Walk(e, func(part expr.Expr) bool {
		aggregated := b.isAggregated(part)
		_, isLambda := part.(*expr.Lambda)
		if !aggregated && !isLambda && (!isInvariant(part) || part == e) {
			b.keyPositions(fieldsOrSelf(part))
		}
		return aggregated && !isLambda
	})
}

func (b *block) isAggregated(e expr.Expr) bool {
	return slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool {
		_, unfolds := b.deferred[c].(*unfolding)
		return b.deferred[c] != nil && !unfolds
	})
}

// group builds GROUP BY. From then on the stage has only the keys and the aggregates.
func (b *block) group(st *stage) error {
	if !b.isGrouped() {
		if b.syntax.WithTotals {
			return errors.New("WITH TOTALS needs GROUP BY or an aggregate function")
		}
		return nil
	}
	inputs := slices.Clone(b.keys)
	for i, key := range inputs {
		if key.Type().Contains(isUngroupable) {
			return fmt.Errorf("GROUP BY does not take %s, which is %s: use a subcolumn of one type, or a cast", key, key.Type())
		}
		if b.sets != nil && b.env.Settings.GroupByUseNulls {
			var err error
			if inputs[i], err = expr.Cast(b.env, key, key.Type().OrNull()); err != nil {
				return err
			}
		}
	}
	for _, call := range b.aggregates {
		inputs = append(inputs, call.args...)
	}
	columns, err := st.compute(inputs...)
	if err != nil {
		return err
	}
	keys, args := columns[:len(b.keys)], columns[len(b.keys):]
	node := &plan.Aggregate{Unary: st.input(), SkipEmpty: b.env.Settings.EmptyResultForAgg}
	if b.env.Settings.GroupOverflow == settings.Throw { // the other modes allow any number of groups from the limit on
		node.MaxGroups = b.env.Settings.MaxGroups
	}
	if node.Keys = expr.Columns(expr.List(keys)...); b.sets != nil {
		keys = b.expand(node, keys)
	}
	for _, call := range b.aggregates {
		node.Calls = append(node.Calls, plan.AggregateCall{Func: call.function, Args: args[:len(call.args)], Output: call.output})
		args = args[len(call.args):]
	}
	groups, err := b.withEmptySets(node)
	if err != nil {
		return err
	}
	*st = *b.newStage(groups)
	st.grouped = true
	for i, key := range b.keys {
		b.putKey(st, key, keys[i])
	}
	return nil
}

// isUngroupable reports whether ClickHouse refuses a type as a key, since equal numbers of two types would differ.
func isUngroupable(t *types.Type) bool {
	return t.Kind == types.KindVariant || t.Kind == types.KindDynamic
}
