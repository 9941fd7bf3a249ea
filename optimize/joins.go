package optimize

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/optimize/joinorder"
	"github.com/mergetree/mergetree/parse"
)

// leastGain is the cost that a new order must save. Small joins so keep the order of their rows.
const leastGain = 20_000

// orderJoins chooses by cost the order of joins, and the side of each that builds.
func (o *optimizer) orderJoins(root *plan.Node) error {
	join, ok := (*root).(*plan.Join)
	if ok && isReorderable(join) {
		return o.reorder(root)
	}
	for _, input := range (*root).Inputs() {
		if err := o.orderJoins(input); err != nil {
			return err
		}
	}
	if ok && canSwap(join) {
		estimator := o.estimator()
		cost := func(probe, build plan.Node) float64 {
			return estimator.Rows(probe) + joinorder.BuildCost(estimator.Rows(build), widthOf(build))
		}
		if cost(join.Right, join.Left)+leastGain < cost(join.Left, join.Right) {
			join.Swap()
		}
	}
	return nil
}

// isReorderable matches the inner and left joins in which it does not matter when a left row comes.
// One of sorted rows stays as it is, since they keep their order through it.
func isReorderable(join *plan.Join) bool {
	volatile := join.Residual != nil && expr.IsVolatile(join.Residual)
	return (isPlainInner(join) || join.Kind == parse.LeftJoin && join.Asof == nil) && !volatile && !plan.IsOrdered(join)
}

// canSwap reports whether a join gives the same rows with its other side building. Where a row takes
// just one of its matches, that holds only if nothing tells those apart.
func canSwap(join *plan.Join) bool {
	if join.Kind == parse.PasteJoin || join.Asof != nil || plan.IsOrdered(join) {
		return false
	}
	matched := map[parse.JoinKind]plan.Node{parse.LeftJoin: join.Right, parse.RightJoin: join.Left}[join.Kind]
	if join.Strictness == parse.AllMatches || matched == nil {
		return join.Strictness == parse.AllMatches
	}
	return !slices.ContainsFunc(setOf(matched.Columns()).of(join.Output), func(c *expr.Column) bool { return constantOf(matched, c) == nil })
}

// widthOf returns about how many bytes a node's rows have.
func widthOf(node plan.Node) (bytes float64) {
	const unknownWidth = 24
	for _, column := range node.Columns() {
		bytes += float64(cmp.Or(column.Type().Bare().Width(), unknownWidth))
	}
	return bytes
}

func (o *optimizer) reorder(root *plan.Node) error {
	q := &joinQuery{env: o.env, definitions: map[expr.Expr]expr.Expr{}, owners: map[*expr.Column]int{}}
	written, err := q.flatten(root)
	if err != nil {
		return err
	}
	for _, leaf := range q.leaves {
		if err := o.orderJoins(leaf.place); err != nil {
			return err
		}
	}
	if len(q.leaves) > joinorder.MostRelations {
		return nil
	}
	graph := q.graph(o.estimator())
	best := graph.Best()
	if best.Cost+leastGain > written(graph).Cost {
		return nil
	}
	node, err := q.build(best)
	if err != nil {
		return err
	}
	columns := (*root).Columns()
	project := &plan.Project{Unary: plan.Unary{Input: node}, Output: columns}
	for _, column := range columns {
		project.Exprs = append(project.Exprs, q.inline(column))
	}
	*root = project
	return nil
}
