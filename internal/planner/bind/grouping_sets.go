package bind

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// expand has an aggregation work once for each grouping set, and returns its keys.
func (b *block) expand(node *plan.Aggregate, keys []*expr.Column) []*expr.Column {
	b.setNumber = expr.NewColumn("grouping set", types.UInt64)
	expand := &plan.Expand{Unary: node.Unary, Keys: keys, Sets: b.sets, SetNumber: b.setNumber}
	for _, key := range keys {
		expand.Masked = append(expand.Masked, expr.ColumnFor(key))
	}
	node.Input, node.Keys = expand, append([]*expr.Column{b.setNumber}, expand.Masked...)
	return expand.Masked
}

// fixedValue returns the value of a key that is the same in all rows, or else nil. To ClickHouse that
// includes x IS NULL for an x that cannot be.
func (b *block) fixedValue(key expr.Expr) *expr.Const {
	folded, _ := expr.Rewrite(b.env, key, func(part expr.Expr) expr.Expr {
		for _, test := range []string{"isNull", "isNotNull"} {
			if args := expr.CallOf(part, test); args != nil && !args[0].Type().HoldsNull() {
				value, _ := b.apply(test, expr.Unsigned(0))
				return value
			}
		}
		return nil
	})
	value, _ := folded.(*expr.Const)
	return value
}

// putKey has a grouped stage take a key from a column, unless its value is fixed: that is never blanked.
func (b *block) putKey(st *stage, key expr.Expr, column *expr.Column) {
	if isInvariant(key) {
		return
	}
	if value := b.fixedValue(key); value != nil && b.blanksKeys() {
		column = st.column(value)
	}
	st.computed.Put(key, column)
}

// withEmptySets gives each () of GROUPING SETS its row even if there is no input.
func (b *block) withEmptySets(node *plan.Aggregate) (plan.Node, error) {
	columns := node.Columns()
	fallback := &plan.Values{}
	for i, set := range b.sets {
		if len(set) > 0 || b.syntax.GroupBy.Kind != parse.GroupSets || node.SkipEmpty {
			continue
		}
		row := []vector.Vector{vector.Of(uint64(i))}
		for _, key := range node.Keys[1:] {
			row = append(row, vector.Default(key.Type()))
		}
		for _, call := range node.Calls {
			result, err := call.OfNoRows()
			if err != nil {
				return nil, err
			}
			row = append(row, result.Value)
		}
		fallback.Batches = append(fallback.Batches, vector.Batch{Columns: row, Rows: 1})
	}
	if fallback.Batches == nil {
		return node, nil
	}
	for _, column := range columns {
		fallback.Output = append(fallback.Output, expr.ColumnFor(column))
	}
	all := &plan.Union{Branches: []plan.Node{node, fallback}, Output: columns}
	return &plan.Distinct{Unary: plan.Unary{Input: all}, Keys: slices.Clone(node.Keys)}, nil
}

// A groupingCall is GROUPING(keys): a bit for each, set where the row's grouping set lacks it.
type groupingCall struct{ keys []expr.Expr }

func (s *scope) grouping(call *parse.Call) (expr.Expr, error) {
	keys, err := s.list(call.Args)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 || len(keys) > 64 || s.block.deferred == nil {
		return nil, errors.New("GROUPING takes from 1 to 64 keys of GROUP BY")
	}
	column := expr.NewColumn("grouping("+expr.Join(keys)+")", types.UInt64)
	s.block.deferred[column] = &groupingCall{keys}
	return column, nil
}

func (g *groupingCall) provide(st *stage, column *expr.Column) error {
	b := st.block
	masks := make([]uint64, max(len(b.sets), 1))
	for _, key := range g.keys {
		position := b.keyPosition(key)
		if position < 0 || !st.grouped {
			return fmt.Errorf("%s in GROUPING is no key of GROUP BY", key)
		}
		for i, set := range b.sets {
			if masks[i] <<= 1; !slices.Contains(set, position) {
				masks[i]++
			}
		}
	}
	var value expr.Expr = expr.NewConst(types.UInt64, vector.Of(masks[0]))
	if b.setNumber != nil {
		position, err := b.apply("plus", b.setNumber, expr.Unsigned(1))
		if err != nil {
			return err
		}
		if value, err = b.apply("arrayElement", expr.NewConst(types.Array(types.UInt64), vector.ArrayOf(vector.Of(masks...))), position); err != nil {
			return err
		}
	}
	project := plan.PassThrough(st.node)
	project.Output, project.Exprs = append(project.Output, column), append(project.Exprs, value)
	st.push(project)
	return nil
}

// subsets lists the groupings of CUBE, from all keys to none.
func subsets(keys []int) (sets [][]int) {
	for chosen := 1<<len(keys) - 1; chosen >= 0; chosen-- {
		set := make([]int, 0, bits.OnesCount(uint(chosen)))
		for i, key := range keys {
			if chosen>>(len(keys)-1-i)&1 == 1 {
				set = append(set, key)
			}
		}
		sets = append(sets, set)
	}
	return sets
}
