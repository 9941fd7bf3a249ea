package estimate

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// Values describes the values that an expression has in the rows of a node.
type Values struct {
	Distinct float64
	// Range is that of the rows that are left, and tableRange and tableDistinct are from before any condition.
	Range, tableRange plan.Range
	tableDistinct     float64

	scan   *plan.Scan // that they come from; may be nil
	column string     // there, if they are that column's as they are
}

// Values describes an expression over a node's columns.
func (e *Estimator) Values(node plan.Node, value expr.Expr) Values {
	columns := expr.Columns(value)
	switch {
	case len(columns) == 0:
		return unknown(1)
	case len(columns) > 1:
		distinct := 1.0
		for _, column := range columns {
			distinct *= e.Values(node, column).Distinct
		}
		return unknown(min(distinct, e.Rows(node)))
	}
	v := e.column(node, columns[0])
	if call, ok := value.(*expr.Call); ok && !keepsValues(call) {
		v.Range, v.tableRange, v.column = plan.Range{}, plan.Range{}, ""
	}
	v.Distinct = max(min(v.Distinct, e.Rows(node)), 1)
	return v
}

func unknown(distinct float64) Values { return Values{Distinct: distinct, tableDistinct: distinct} }

func keepsValues(call *expr.Call) bool {
	_, ofColumn := call.Args[0].(*expr.Column)
	return ofColumn && strings.HasSuffix(call.Func.Name, "CAST") && call.Type().Bare().IsInteger()
}

func (e *Estimator) column(node plan.Node, column *expr.Column) Values {
	at := slices.Index(node.Columns(), column)
	switch node := node.(type) {
	case *plan.Scan:
		return e.scanColumn(node, column)
	case *plan.Numbers:
		v := unknown(e.Rows(node))
		v.Range = plan.Range{Low: float64(node.Start), High: float64(node.Start) + e.Rows(node)*float64(node.Step), Known: true}
		v.tableRange = v.Range
		return v
	case *plan.Project:
		if at >= 0 {
			return e.Values(node.Input, node.Exprs[at])
		}
	case *plan.Reread:
		return e.Values(node.Table.Query, node.Sources[at])
	case *plan.Union:
		return e.unionColumn(node, at)
	case *plan.Join:
		return e.joinColumn(node, column)
	case *plan.Expand:
		if i := slices.Index(node.Masked, column); i >= 0 {
			column = node.Keys[i]
		}
	}
	if inputs := node.Inputs(); len(inputs) > 0 && slices.Contains((*inputs[0]).Columns(), column) {
		return e.Values(*inputs[0], column)
	}
	if _, isValues := node.(*plan.Values); isValues {
		return unknown(e.Rows(node))
	}
	return unknown(max(e.Rows(node)/rowsPerGroup, 1))
}

// unionColumn takes the branches to draw on the same values, unless each has a constant.
func (e *Estimator) unionColumn(node *plan.Union, at int) (v Values) {
	for _, branch := range node.Branches {
		if own := e.Values(branch, branch.Columns()[at]); own.Distinct > v.Distinct {
			v = own
		}
	}
	if v.scan = nil; v.tableDistinct <= 1 {
		return unknown(float64(len(node.Branches)))
	}
	return v
}

func (e *Estimator) joinColumn(node *plan.Join, column *expr.Column) Values {
	own, other, kept := node.Left, node.Right, node.KeepsLeft()
	if !slices.Contains(own.Columns(), column) {
		own, other, kept = other, own, node.KeepsRight()
	}
	v := e.Values(own, column)
	for _, key := range node.Keys {
		partner := map[*expr.Column]*expr.Column{key.Left: key.Right, key.Right: key.Left}[column]
		if partner != nil && !kept {
			v.Distinct = min(v.Distinct, e.Values(other, partner).Distinct)
		}
	}
	return v
}

// Guesses of the share of rows that satisfy a condition about which nothing is known.
const (
	someEqual = 0.1
	someRange = 0.33
	someOther = 0.5
)

// Selectivity guesses the share of rows that satisfy a condition, given a description of its operands.
func Selectivity(condition expr.Expr, describe func(expr.Expr) Values) float64 {
	call, ok := condition.(*expr.Call)
	if !ok {
		return someOther
	}
	switch call.Func.Name {
	case "and", "or":
		all, none := 1.0, 1.0
		for _, arg := range call.Args {
			share := Selectivity(arg, describe)
			all, none = all*share, none*(1-share)
		}
		return map[string]float64{"and": all, "or": 1 - none}[call.Func.Name]
	case "not":
		return max(1-Selectivity(call.Args[0], describe), someEqual)
	case "equals", "isNotDistinctFrom":
		return 1 / max(describe(call.Args[0]).Distinct, describe(call.Args[1]).Distinct, 1)
	case "in", "nullIn":
		if set, ok := call.Args[1].(*expr.Const); ok {
			return min(float64(set.Value.(*vector.Array).Elems.Len())/max(describe(call.Args[0]).Distinct, 1), 1)
		}
		return someEqual
	case "like", "ilike", "match", "startsWith", "isNull":
		return someEqual
	case "notEquals", "notIn", "notLike", "isNotNull":
		return 1 - someEqual
	case "less", "lessOrEquals", "greater", "greaterOrEquals":
		return someRange
	}
	return someOther
}
