package projection

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A grouping is what an Aggregate asks of a source.
type grouping struct {
	*source
	keys  []expr.Expr
	calls []splitCall
}

// A splitCall is an aggregate function as one that makes states and one that merges them.
type splitCall struct {
	state, merge *aggregate.Func
	args         []expr.Expr
}

// useAggregated has an Aggregate merge stored states. Parts without them make theirs from rows.
func (c chooser) useAggregated(node *plan.Aggregate) {
	place, keys := &node.Input, node.Keys
	if expand, ok := node.Input.(*plan.Expand); ok {
		place, keys = &expand.Input, plan.Merged(expand.Keys)
	}
	g := c.groupingOf(*place, keys, node.Calls)
	if g == nil || g.countsAllRows() {
		return
	}
	var candidates []*candidate
	for _, p := range g.scan.Table.Projections {
		if each := c.aggregated(g, p); each != nil {
			candidates = append(candidates, each)
		}
	}
	chosen, left := c.choose(g.scan, candidates)
	if chosen == nil {
		return
	}
	output := slices.Clone(keys)
	for i, call := range g.calls {
		states := expr.NewColumn(call.state.Name+"("+expr.Join(call.args)+")", call.state.Type)
		node.Calls[i].Func, node.Calls[i].Args, output = call.merge, []*expr.Column{states}, append(output, states)
	}
	var rest plan.Node
	if left != nil {
		rest = g.statesOf(left)
	}
	*place = unite(chosen, rest, output)
}

// groupingOf returns nil unless the input is a source, and the states of all calls can be stored.
func (c chooser) groupingOf(input plan.Node, keys []*expr.Column, calls []plan.AggregateCall) *grouping {
	rows := sourceOf(input)
	if rows == nil {
		return nil
	}
	values, ok := rows.valuesOf(keys)
	if !ok {
		return nil
	}
	g := &grouping{source: rows, keys: values}
	for _, call := range calls {
		f := call.Func
		args, ok := rows.valuesOf(call.Args)
		state, err := registry.Resolve(c.env, f.Name+"State", f.Params, f.Args)
		if !ok || err != nil {
			return nil
		}
		merge, err := registry.Resolve(c.env, f.Name+"Merge", f.Params, []*types.Type{state.Type})
		if err != nil || !merge.Type.Equal(f.Type) {
			return nil
		}
		g.calls = append(g.calls, splitCall{state, merge, args})
	}
	return g
}

// inputs returns the keys, and then the arguments of each call.
func (g *grouping) inputs() []expr.Expr {
	inputs := slices.Clone(g.keys)
	for _, call := range g.calls {
		inputs = append(inputs, call.args...)
	}
	return inputs
}

// countsAllRows reports a grouping that the parts' numbers of rows answer.
func (g *grouping) countsAllRows() bool { return len(g.inputs())+len(g.tests()) == 0 }

// statesOf groups the rows of some parts.
func (g *grouping) statesOf(parts []*catalog.TablePart) plan.Node {
	rows := g.ofParts(parts, g.inputs())
	node := &plan.Aggregate{Unary: plan.Unary{Input: rows}, Keys: slices.Clone(rows.Output[:len(g.keys)]), SkipEmpty: true}
	args := rows.Output[len(g.keys):]
	for _, call := range g.calls {
		own := slices.Clone(args[:len(call.args)])
		output := expr.NewColumn(call.state.Name+"("+expr.Join(own)+")", call.state.Type)
		node.Calls, args = append(node.Calls, plan.AggregateCall{Func: call.state, Args: own, Output: output}), args[len(own):]
	}
	return plan.PassThrough(node) // later passes may change the columns of an Aggregate
}

// A storedKey is a key of an aggregate projection.
type storedKey struct {
	defined
	column *catalog.Column
}

// aggregated returns nil unless a projection has the states of a grouping, and its keys are enough
// to compute the grouping's keys and conditions.
func (c chooser) aggregated(g *grouping, p *catalog.Projection) *candidate {
	table := g.scan.Table
	used, ok := namesIn(table, slices.Concat(g.inputs(), g.tests())...)
	if !ok || !p.Aggregates {
		return nil
	}
	used = append(used, p.Key.Columns...)
	keys, states := c.storedKeys(table, p), c.storedStates(g, p, used)
	if len(keys) < len(p.Key.Exprs) || len(states) < len(g.calls) {
		return nil
	}
	columns := slices.Clone(states)
	for _, key := range keys {
		columns = append(columns, key.column)
	}
	copies, parents := openCopies(c.ctx, table, p, used, columns)
	if copies == nil {
		return nil
	}
	values := slices.Clone(g.keys)
	for _, column := range states {
		values = append(values, columnOf(copies, column))
	}
	var zoned []storedKey
	each := g.over(copies, func(e expr.Expr) expr.Expr {
		at := slices.IndexFunc(keys, func(key storedKey) bool { return key.standsFor(e) })
		if at < 0 {
			return nil
		}
		if keys[at].zoned {
			zoned = append(zoned, keys[at])
		}
		return columnOf(copies, keys[at].column)
	}, values)
	if each == nil {
		return nil
	}
	each.parents, each.confirm = parents, func(parent, copied *catalog.TablePart) bool {
		check := zoneCheck{c, table, p, parent, copied}
		return !slices.ContainsFunc(zoned, func(key storedKey) bool { return !check.holds(key) })
	}
	return each
}

// storedKeys stops at a key that cannot be bound.
func (c chooser) storedKeys(table *plan.Table, p *catalog.Projection) (keys []storedKey) {
	for _, syntax := range p.Key.Exprs {
		d, err := c.bind(table, syntax)
		if err != nil {
			break
		}
		keys = append(keys, storedKey{d, catalog.NewColumn(parse.ColumnName(syntax), d.Type())})
	}
	return keys
}

// standsFor reports whether the key's column has e's values. A merge makes one group of 0 and -0,
// which GROUP BY keeps apart.
func (k storedKey) standsFor(e expr.Expr) bool {
	return k.stable && expr.Equal(k.Expr, e) && len(expr.Columns(e)) > 0 && !k.Type().Contains((*types.Type).IsFloat) &&
		(!k.zoned || roundsTime(e))
}

// storedStates returns the column for each call, as the first copy that has them all names them.
func (c chooser) storedStates(g *grouping, p *catalog.Projection, used []string) []*catalog.Column {
	arguments := make([]string, len(g.calls))
	for i, call := range g.calls {
		var ok bool
		if arguments[i], ok = c.argumentsOf(g.scan.Table, p, call.args); !ok {
			return nil
		}
	}
	for _, parent := range g.scan.Table.Snapshot.Parts {
		copied := parent.Projection(c.ctx, p, used)
		if copied == nil {
			continue
		}
		var columns []*catalog.Column
		for i, call := range g.calls {
			if column := stateColumn(c.ctx, copied, arguments[i], call.state.Type); column != nil {
				columns = append(columns, column)
			}
		}
		if len(columns) == len(g.calls) {
			return columns
		}
	}
	return nil
}

// stateColumn knows a column's function by its type, since its name may have a synonym such as median.
func stateColumn(ctx context.Context, copied *part.Part, arguments string, want *types.Type) *catalog.Column {
	schema, err := copied.Schema(ctx)
	if err != nil {
		return nil
	}
	for _, stored := range schema.Columns {
		if !strings.HasSuffix(stored.Name, arguments) {
			continue
		}
		if t, err := stored.Type(); err == nil && sameStates(t, want) {
			return catalog.NewColumn(stored.Name, t)
		}
	}
	return nil
}

// sameStates reports whether two types hold the same states in the same bytes.
func sameStates(a, b *types.Type) bool {
	if a.Kind != types.KindAggregateFunction || b.Kind != types.KindAggregateFunction {
		return false
	}
	x, y := a.Aggregate, b.Aggregate
	return x.Name == y.Name && x.Version == y.Version && slices.Equal(x.Params, y.Params) &&
		slices.EqualFunc(a.Elems, b.Elems, func(a, b *types.Type) bool { return a.WithoutLowCardinality().Equal(b.WithoutLowCardinality()) })
}
