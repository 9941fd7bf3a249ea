package optimize

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// declareKeyFilters lets each join that drops its unmatched left rows tell the scans on that side
// which keys its right side has.
func (o *optimizer) declareKeyFilters(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, join *plan.Join) error {
		if join.KeepsLeft() {
			return nil
		}
		join.Filters = nil
		for _, key := range join.Keys {
			if t := key.Right.Type(); !t.Bare().CanBeNullable() || t.Bare().IsFloat() || t.IsNull() {
				continue
			}
			route := filterRoute{filter: &plan.KeyFilter{JoinKey: key}, seen: map[nodeColumn]bool{}}
			if route.descend(join.Left, key.Left) {
				join.Filters = append(join.Filters, route.filter)
			}
		}
		return nil
	})
}

type nodeColumn struct {
	node   plan.Node
	column *expr.Column
}

// A filterRoute carries a filter down a plan. At each node it holds that rows whose value in one
// column fails the filter can come or go without changing the join's result.
type filterRoute struct {
	filter *plan.KeyFilter
	seen   map[nodeColumn]bool
	// fallible is set below an expression that can fail, which must meet no row that it otherwise would not.
	fallible bool
}

// descend attaches the filter to the scans below a node, and reports whether there are any.
func (r filterRoute) descend(node plan.Node, column *expr.Column) bool {
	at := slices.Index(node.Columns(), column)
	if at < 0 || r.seen[nodeColumn{node, column}] {
		return false
	}
	r.seen[nodeColumn{node, column}] = true
	switch node := node.(type) {
	case *plan.Scan:
		if slices.ContainsFunc(node.Steps, func(step plan.Step) bool { return expr.IsVolatile(step.Condition) }) {
			return false
		}
		node.KeyTests = append(node.KeyTests, plan.KeyTest{Filter: r.filter, Column: column})
		return true
	case *plan.Filter:
		return r.passes(node.Condition) && r.descend(node.Input, column)
	case *plan.Project:
		return r.passes(node.Exprs...) && r.descend(node.Input, sameValues(node.Exprs[at]))
	case *plan.ArrayJoin, *plan.CTE, *plan.With:
		return r.descend(*node.Inputs()[0], column)
	case *plan.Aggregate:
		return slices.Contains(node.Keys, column) && node.Top.Limit == 0 && r.descend(node.Input, column)
	case *plan.Distinct:
		return slices.Contains(node.Keys, column) && r.descend(node.Input, column)
	case *plan.LimitBy:
		return slices.Contains(node.Keys, column) && r.descend(node.Input, column)
	case *plan.Window:
		return slices.Contains(node.PartitionBy, column) && r.descend(node.Input, column)
	case *plan.Sort:
		return node.Limit == 0 && r.descend(node.Input, column)
	case *plan.Union:
		return r.descendAll(at, node.Branches...)
	case *plan.Intersect:
		if node.Except && r.fallible {
			return r.descendAll(at, node.Left)
		}
		return r.descendAll(at, node.Left, node.Right)
	case *plan.Join:
		return r.descendJoin(node, column)
	}
	return false
}

// passes reports whether the filter may go below some expressions.
func (r *filterRoute) passes(list ...expr.Expr) bool {
	r.fallible = r.fallible || slices.ContainsFunc(list, expr.CanFail)
	return !slices.ContainsFunc(list, expr.IsVolatile)
}

func (r filterRoute) descendAll(position int, nodes ...plan.Node) (reached bool) {
	for _, node := range nodes {
		reached = r.descend(node, node.Columns()[position]) || reached
	}
	return reached
}

func (r filterRoute) descendJoin(join *plan.Join, column *expr.Column) (reached bool) {
	own, other, kind := join.Left, join.Right, parse.LeftJoin
	keepsOwn, keepsOther := join.KeepsLeft(), join.KeepsRight()
	isLeft := slices.Contains(own.Columns(), column)
	if !isLeft {
		own, other, kind, keepsOwn, keepsOther = other, own, parse.RightJoin, keepsOther, keepsOwn
	}
	if keepsOther || join.Kind == parse.PasteJoin || join.Residual != nil && !r.passes(join.Residual) {
		return false
	}
	// Where a row of the other side takes just one match, dropping that would bring up the next.
	independent := join.Kind == kind || join.Strictness == parse.AllMatches || isLeft && join.Asof != nil
	for _, key := range join.Keys {
		ownKey, otherKey := key.Left, key.Right
		if !isLeft {
			ownKey, otherKey = otherKey, ownKey
		}
		if ownKey == column {
			independent = true // all of a row's matches go together
			if !keepsOwn || !r.fallible {
				reached = r.descend(other, otherKey) || reached
			}
		}
	}
	return independent && r.descend(own, column) || reached
}

// sameValues returns the column whose values e has, though perhaps in a wider type, or nil.
func sameValues(e expr.Expr) *expr.Column {
	call, ok := e.(*expr.Call)
	if !ok {
		column, _ := e.(*expr.Column)
		return column
	}
	switch name := call.Func.Name; name {
	case "_CAST", "CAST", "toNullable", "toLowCardinality", "materialize":
	default:
		if len(call.Args) != 1 || !call.Type().Bare().IsInteger() || strings.TrimPrefix(name, "to") != call.Type().Bare().String() {
			return nil
		}
	}
	if !holdsAll(call.Type(), call.Args[0].Type()) {
		return nil
	}
	return sameValues(call.Args[0])
}

// holdsAll reports whether a type has all values of another, and a filter for it can test those.
func holdsAll(wide, narrow *types.Type) bool {
	if narrow.IsNullable() && !wide.IsNullable() {
		return false
	}
	wide, narrow = wide.Bare(), narrow.Bare()
	widens := wide.IsInteger() && narrow.IsInteger() && narrow.Width() < wide.Width() && wide.Width() <= 8
	return wide.Equal(narrow) || widens && (wide.IsSigned() || narrow.IsUnsigned())
}
