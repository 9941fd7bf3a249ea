package plan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// Origin returns the scan that a node's column comes from, and its column there, provided that
// dropping the rows with some value at the scan drops just the node's rows with that value.
func Origin(node Node, column *expr.Column) (*Scan, *expr.Column) {
	switch node := node.(type) {
	case *Scan:
		return node, column
	case *Filter:
		if !expr.IsVolatile(node.Condition) {
			return Origin(node.Input, column)
		}
	case *Project:
		source, ok := node.Exprs[slices.Index(node.Output, column)].(*expr.Column)
		if ok && !slices.ContainsFunc(node.Exprs, expr.IsVolatile) {
			return Origin(node.Input, source)
		}
	case *Join:
		independent := node.Kind == parse.LeftJoin || node.Kind == parse.InnerJoin && node.Strictness == parse.AllMatches
		if independent && slices.Contains(node.Left.Columns(), column) {
			return Origin(node.Left, column)
		}
	}
	return nil, nil
}
