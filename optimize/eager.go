package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

const (
	// leastEarlyReduction is how many rows an early group must stand for. Fewer would not pay for grouping twice.
	leastEarlyReduction = 4
	// cachedGroups fit the processor's cache. More are worth making early only if the final groups are about as many.
	cachedGroups = 1 << 14
	// fewEarlyRows are not worth the change in the order of a small result.
	fewEarlyRows = 1 << 15
)

// aggregateEarly groups one side of a join before the join, if all aggregates are of that side and
// it shrinks by much. The aggregation above then merges the partial results (Yan and Larson,
// "Eager Aggregation and Lazy Aggregation").
func (o *optimizer) aggregateEarly(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, node *plan.Aggregate) error { return o.pushAggregate(node) })
}

func (o *optimizer) pushAggregate(node *plan.Aggregate) error {
	project, ok := node.Input.(*plan.Project)
	if !ok {
		project = plan.PassThrough(node.Input)
	}
	join, ok := project.Input.(*plan.Join)
	if !ok || !isPlainInner(join) || len(join.Keys) == 0 || slices.ContainsFunc(project.Exprs, expr.IsVolatile) {
		return nil
	}
	early := o.earlyGroups(node, project, join)
	if early == nil {
		return nil
	}
	merges := make([]plan.AggregateCall, len(node.Calls))
	for i, call := range node.Calls {
		partial, merge, ok := o.inTwoSteps(call)
		if !ok {
			return nil
		}
		partial.Args = nil
		for _, arg := range call.Args {
			partial.Args = append(partial.Args, provide(early.Input.(*plan.Project), definition(project, arg)))
		}
		early.Calls, merges[i] = append(early.Calls, partial), merge
	}
	join.Left = early
	join.Output = slices.Concat(early.Columns(), join.Right.Columns())
	keys := &plan.Project{Unary: plan.Unary{Input: join}}
	for _, key := range node.Keys {
		keys.Output, keys.Exprs = append(keys.Output, key), append(keys.Exprs, definition(project, key))
	}
	for _, call := range early.Calls {
		keys.Output, keys.Exprs = append(keys.Output, call.Output), append(keys.Exprs, call.Output)
	}
	node.Input, node.Calls = keys, merges
	if err := o.mergeProjects(&early.Input); err != nil {
		return err
	}
	return o.pushAggregate(early)
}

// earlyGroups returns the grouping of a join's left side by all that the nodes above need of it, or nil if that does not pay.
func (o *optimizer) earlyGroups(node *plan.Aggregate, project *plan.Project, join *plan.Join) *plan.Aggregate {
	left := join.Left.Columns()
	for _, call := range node.Calls {
		for _, arg := range call.Args {
			// It would meet the rows that the join drops.
			if e := definition(project, arg); !expr.UsesOnly(e, left) || expr.CanFail(e) {
				return nil
			}
		}
	}
	used := plan.Exprs(join)
	for _, key := range join.Keys {
		used = append(used, key.Left)
	}
	for _, key := range node.Keys {
		used = append(used, definition(project, key))
	}
	early := &plan.Aggregate{Unary: plan.Unary{Input: plan.PassThrough(join.Left)}, Keys: setOf(left).of(expr.Columns(used...))}
	estimator := o.estimator()
	rows := estimator.Rows(join.Left)
	if rows < fewEarlyRows || slices.ContainsFunc(early.Keys, func(key *expr.Column) bool { return !key.Type().Bare().CanBeNullable() }) {
		return nil
	}
	groups := estimator.Rows(early)
	if groups*leastEarlyReduction > rows || groups > cachedGroups && groups > 8*estimator.Rows(node) {
		return nil
	}
	return early
}
