package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// mergeProjects makes one Project of two that follow each other, and drops those that do nothing.
func (o *optimizer) mergeProjects(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Project) error {
		if below, ok := node.Input.(*plan.Project); ok && !slices.ContainsFunc(below.Exprs, expr.IsVolatile) {
			if merged, ok := inline(node.Exprs, below); ok {
				node.Exprs, node.Input = merged, below.Input
			}
		}
		if slices.Equal(node.Output, node.Input.Columns()) && slices.Equal(node.Exprs, expr.List(node.Output)) {
			*place = node.Input
		}
		return nil
	})
}

// inline restates expressions over a Project's columns in those of its input.
func inline(list []expr.Expr, project *plan.Project) ([]expr.Expr, bool) {
	definitions := make(map[expr.Expr]expr.Expr, len(project.Output))
	for i, column := range project.Output {
		definitions[column] = project.Exprs[i]
	}
	inlined := make([]expr.Expr, len(list))
	for i, e := range list {
		inlined[i] = expr.Replace(e, func(part expr.Expr) expr.Expr { return definitions[part] })
		if expr.Size(inlined[i]) > largestInlined {
			return nil, false
		}
	}
	return inlined, true
}

// definition returns the expression that a node computes for one of its columns.
func definition(node plan.Node, column *expr.Column) expr.Expr {
	if project, ok := node.(*plan.Project); ok {
		return project.Exprs[slices.Index(project.Output, column)]
	}
	return column
}

// provide returns a Project's column for an expression, which it adds if need be.
func provide(project *plan.Project, e expr.Expr) *expr.Column {
	if i := slices.IndexFunc(project.Exprs, func(other expr.Expr) bool { return expr.Equal(e, other) }); i >= 0 {
		return project.Output[i]
	}
	return project.Add(e)
}
