package plan

import (
	"iter"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
)

// All yields a node and everything below it, each node before its inputs.
func All(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { walk(root, yield) }
}

// AllOf is All for the nodes of one type.
func AllOf[N Node](root Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		walk(root, func(node Node) bool {
			wanted, ok := node.(N)
			return !ok || yield(wanted)
		})
	}
}

func walk(node Node, yield func(Node) bool) bool {
	return yield(node) && !slices.ContainsFunc(node.Inputs(), func(input *Node) bool { return !walk(*input, yield) })
}

// Exprs returns the expressions that a node itself evaluates.
func Exprs(node Node) (list []expr.Expr) {
	switch node := node.(type) {
	case *Filter:
		return []expr.Expr{node.Condition}
	case *Project:
		return node.Exprs
	case *Join:
		if node.Residual != nil {
			return []expr.Expr{node.Residual}
		}
	case *Scan:
		for _, step := range node.Steps {
			list = append(list, step.Condition)
		}
	case *Fill:
		for _, item := range node.Interpolate {
			list = append(list, item.Expr)
		}
	}
	return list
}

// WithExprs returns a copy of a node that evaluates other expressions, in the order of Exprs.
func WithExprs(node Node, list []expr.Expr) Node {
	switch node := node.(type) {
	case *Filter:
		return &Filter{node.Unary, list[0], node.Output}
	case *Project:
		return &Project{node.Unary, node.Output, list}
	case *Join:
		changed := *node
		changed.Residual = list[0]
		return &changed
	case *Scan:
		changed := *node
		changed.Steps = slices.Clone(node.Steps)
		for i, e := range list {
			changed.Steps[i].Condition = e
		}
		return &changed
	case *Fill:
		changed := *node
		changed.Interpolate = slices.Clone(node.Interpolate)
		for i, e := range list {
			changed.Interpolate[i].Expr = e
		}
		return &changed
	}
	return node
}

// IsOrdered reports whether a sort has put a node's rows in order.
func IsOrdered(node Node) bool {
	switch node := node.(type) {
	case *Sort:
		return true
	case *Aggregate, *Union, *Recursive:
		return false
	case *Reread:
		return IsOrdered(node.Table.Query)
	}
	inputs := node.Inputs()
	return len(inputs) > 0 && IsOrdered(*inputs[0])
}

// Select returns a Project that gives some of its input's columns.
func Select(input Node, columns []*expr.Column) *Project {
	return &Project{Unary{input}, slices.Clone(columns), expr.List(columns)}
}

// Merged joins lists of columns, and leaves out repeats.
func Merged(lists ...[]*expr.Column) []*expr.Column {
	return expr.Columns(expr.List(slices.Concat(lists...))...)
}
