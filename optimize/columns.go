package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A columnSet is the columns that the nodes above need.
type columnSet map[*expr.Column]bool

func setOf(columns []*expr.Column) columnSet {
	set := make(columnSet, len(columns))
	set.add(columns...)
	return set
}

func (s columnSet) add(columns ...*expr.Column) {
	for _, column := range columns {
		s[column] = true
	}
}

func (s columnSet) addKeys(keys []plan.SortKey) {
	for _, key := range keys {
		s[key.Column] = true
	}
}

// of returns those of the columns that are in the set.
func (s columnSet) of(columns []*expr.Column) []*expr.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(column *expr.Column) bool { return !s[column] })
}

// pruneColumns drops the columns, and the work for them, that no later node uses.
func (o *optimizer) pruneColumns(root *plan.Node) error {
	prune(root, setOf((*root).Columns()))
	return nil
}

// prune adds what a node itself uses to needed, which all the nodes of one plan share.
func prune(place *plan.Node, needed columnSet) {
	switch node := (*place).(type) {
	case *plan.Scan:
		node.Output = needed.of(node.Output)
	case *plan.Stream:
		node.Output = needed.of(node.Output)
	case *plan.Filter:
		node.Output = needed.of(node.Output)
		needed.add(expr.Columns(node.Condition)...)
	case *plan.Project:
		node.Exprs, node.Output = alongside(node.Exprs, node.Output, needed), needed.of(node.Output)
		for _, column := range node.Output { // a rewrite may have moved its making up to here
			delete(needed, column)
		}
		needed.add(expr.Columns(node.Exprs...)...)
	case *plan.ArrayJoin:
		pruneArrayJoin(node, needed)
	case *plan.Union:
		for i, branch := range node.Branches {
			node.Branches[i] = only(branch, alongside(branch.Columns(), node.Output, needed))
			needed.add(node.Branches[i].Columns()...)
		}
		node.Output = needed.of(node.Output)
	case *plan.With:
		for _, subquery := range node.Subqueries {
			needed.add(subquery.Query.Columns()...)
		}
	case *plan.Reread:
		node.Sources, node.Output = alongside(node.Sources, node.Output, needed), needed.of(node.Output)
		needed.add(node.Sources...)
	case *plan.Recursive:
		needed.add(slices.Concat(node.Start.Columns(), node.Step.Columns())...)
	case *plan.Intersect:
		needed.add(slices.Concat(node.Left.Columns(), node.Right.Columns())...)
	case *plan.Join:
		pruneJoin(node, needed)
	case *plan.Aggregate:
		node.Calls = slices.DeleteFunc(node.Calls, func(call plan.AggregateCall) bool { return !needed[call.Output] })
		needed.add(node.Keys...)
		for _, call := range node.Calls {
			needed.add(call.Args...)
		}
	case *plan.Window:
		node.Calls = slices.DeleteFunc(node.Calls, func(call plan.WindowCall) bool { return !needed[call.Output] })
		needed.add(node.PartitionBy...)
		needed.addKeys(node.OrderBy)
		for _, call := range node.Calls {
			needed.add(call.Args...)
		}
	case *plan.Expand:
		needed.add(node.Keys...)
	case *plan.Distinct:
		needed.add(node.Keys...)
	case *plan.LimitBy:
		needed.add(node.Keys...)
	case *plan.Sort:
		needed.addKeys(node.Keys)
	case *plan.Limit:
		needed.addKeys(node.Ties)
	case *plan.Fill:
		pruneFill(node, needed)
	}
	for _, input := range (*place).Inputs() {
		prune(input, needed)
	}
}

// alongside returns the items whose column, at the same position, is needed.
func alongside[T any](items []T, columns []*expr.Column, needed columnSet) (kept []T) {
	for i, item := range items {
		if needed[columns[i]] {
			kept = append(kept, item)
		}
	}
	return kept
}

// only returns a node that gives exactly the given ones of another's columns.
func only(node plan.Node, columns []*expr.Column) plan.Node {
	if _, ok := node.(*plan.Project); ok && slices.Equal(columns, node.Columns()) {
		return node
	}
	return plan.Select(node, columns)
}

// pruneArrayJoin keeps at least one array, which gives the number of rows.
func pruneArrayJoin(node *plan.ArrayJoin, needed columnSet) {
	node.Output = needed.of(node.Output)
	if len(needed.of(node.Elements)) == 0 {
		needed.add(node.Elements[0])
	}
	node.Arrays, node.Elements = alongside(node.Arrays, node.Elements, needed), needed.of(node.Elements)
	needed.add(node.Arrays...)
}

func pruneJoin(node *plan.Join, needed columnSet) {
	node.Output = needed.of(node.Output)
	for _, key := range node.Keys {
		needed.add(key.Left, key.Right)
	}
	if node.Asof != nil {
		needed.add(node.Asof.Left, node.Asof.Right)
	}
	if node.Residual != nil {
		needed.add(expr.Columns(node.Residual)...)
	}
}

func pruneFill(node *plan.Fill, needed columnSet) {
	needed.add(node.Prefix...)
	for _, key := range node.Keys {
		needed.add(key.Column)
	}
	for _, item := range node.Interpolate {
		needed.add(append(expr.Columns(item.Expr), item.Column)...)
	}
}
