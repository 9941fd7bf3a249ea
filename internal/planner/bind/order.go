package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// An orderKey is one key of an ORDER BY.
type orderKey struct {
	value expr.Expr
	*parse.OrderItem
}

func (b *block) resolveOrder() (err error) {
	b.order, err = orderKeys(b.syntax.OrderBy, func(e parse.Expr) ([]expr.Expr, error) {
		if e == nil { // ORDER BY ALL
			return exprsOf(b.selected), nil
		}
		return b.positional(e)
	})
	for _, item := range b.syntax.Interpolate { // so that FROM gives their columns
		if err == nil {
			_, err = b.optional(item.Expr)
		}
	}
	return err
}

func orderKeys(items []parse.OrderItem, bind func(parse.Expr) ([]expr.Expr, error)) (keys []orderKey, err error) {
	for i, item := range items {
		e, err := sortValue(item)
		if err != nil {
			return nil, err
		}
		values, err := bind(e)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if value.Type().Contains(isUngroupable) {
				return nil, fmt.Errorf("ORDER BY does not take %s, which is %s: use a subcolumn of one type, or a cast", value, value.Type())
			}
			keys = append(keys, orderKey{value, &items[i]})
		}
	}
	return keys, nil
}

func (st *stage) sortKeys(order []orderKey) ([]plan.SortKey, error) {
	values, _ := each(order, func(key orderKey) (expr.Expr, error) { return key.value, nil })
	columns, err := st.compute(values...)
	keys := make([]plan.SortKey, len(columns))
	for i, column := range columns {
		keys[i] = plan.SortKey{Column: column, Descending: order[i].Descending, NullsFirst: order[i].NullsFirst}
	}
	return keys, err
}

func (b *block) resolveLimits() (err error) {
	syntax := b.syntax
	if by := syntax.LimitBy; by != nil {
		lists, err := each(by.Keys, b.positional)
		if err != nil {
			return err
		}
		if b.limitBy = slices.Concat(lists...); by.All {
			b.limitBy = slices.DeleteFunc(exprsOf(b.selected), b.isAggregated)
		}
	}
	if b.offset, b.offsetFromEnd, err = b.signedCount(syntax.Offset, "OFFSET", 0); err != nil {
		return err
	}
	if b.limit, b.limitFromEnd, err = b.signedCount(syntax.Limit, "LIMIT", plan.NoLimit); err != nil {
		return err
	}
	if (b.offsetFromEnd || b.limitFromEnd) && (len(b.order) == 0 || syntax.WithTies || b.hasFill()) {
		return errs.Unsupported("a negative LIMIT or OFFSET without ORDER BY, or beside WITH TIES or WITH FILL")
	}
	return nil
}

// signedCount is count for a number that may be negative. It returns the magnitude.
func (s *scope) signedCount(e parse.Expr, clause string, fallback uint64) (n uint64, negative bool, err error) {
	if n, err = s.count(e, clause, fallback); err != nil {
		if n, other := s.count(&parse.Call{Name: "negate", Args: []parse.Expr{e}}, clause, fallback); other == nil {
			return n, true, nil
		}
	}
	return n, false, err
}

// buildLimitsFromEnd reaches the last of some sorted rows by sorting them the other way.
func (b *block) buildLimitsFromEnd(st *stage, keys []plan.SortKey) {
	reversed := false
	turn := func(fromEnd bool) {
		if fromEnd == reversed {
			return
		}
		keys, reversed = slices.Clone(keys), fromEnd
		for i := range keys {
			keys[i].Descending, keys[i].NullsFirst = !keys[i].Descending, !keys[i].NullsFirst
		}
		if sort, ok := st.node.(*plan.Sort); ok {
			sort.Keys = keys
		} else {
			st.push(&plan.Sort{Unary: st.input(), Top: plan.Top{Keys: keys}})
		}
	}
	if b.offset > 0 {
		turn(b.offsetFromEnd)
		st.push(&plan.Limit{Unary: st.input(), Offset: b.offset, Count: plan.NoLimit})
	}
	if b.limit != plan.NoLimit {
		turn(b.limitFromEnd)
		st.push(&plan.Limit{Unary: st.input(), Count: b.limit})
	}
	turn(false)
}

func (b *block) buildOrderAndLimits(st *stage, results []*expr.Column) error {
	syntax := b.syntax
	keys, err := st.sortKeys(b.order)
	if err != nil {
		return err
	}
	if syntax.Distinct {
		st.push(&plan.Distinct{Unary: st.input(), Keys: expr.Columns(expr.List(results)...)})
	}
	if len(keys) > 0 {
		st.push(&plan.Sort{Unary: st.input(), Top: plan.Top{Keys: keys}})
	}
	if err := b.buildLimitBy(st); err != nil {
		return err
	}
	if b.hasFill() {
		if err := b.buildFill(st, keys, results); err != nil {
			return err
		}
	}
	if b.offsetFromEnd || b.limitFromEnd {
		b.buildLimitsFromEnd(st, keys)
		return nil
	}
	if b.limit == plan.NoLimit && b.offset == 0 {
		return nil
	}
	limit := &plan.Limit{Unary: st.input(), Offset: b.offset, Count: b.limit}
	if syntax.WithTies {
		if limit.Ties = keys; len(keys) == 0 {
			return errors.New("LIMIT WITH TIES needs ORDER BY")
		}
	}
	st.push(limit)
	return nil
}

func (b *block) buildLimitBy(st *stage) (err error) {
	by, node := b.syntax.LimitBy, &plan.LimitBy{}
	if by == nil {
		return nil
	}
	if node.Offset, err = b.count(by.Offset, "OFFSET", 0); err != nil {
		return err
	}
	if node.Count, err = b.count(by.Limit, "LIMIT", plan.NoLimit); err != nil {
		return err
	}
	node.Keys, err = st.compute(b.limitBy...)
	node.Input = st.node
	st.push(node)
	return err
}
