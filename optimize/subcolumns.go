package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// readSubcolumns reads s.size in place of s where a query only asks for length(s) or s != ”,
// and likewise the sizes of arrays, the NULL flags and one side of a map.
func (o *optimizer) readSubcolumns(root *plan.Node) error {
	if chain, scan := chainOverScan(*root); scan != nil {
		return useSubcolumns(o.env, chain, scan)
	}
	for _, input := range (*root).Inputs() {
		if err := o.readSubcolumns(input); err != nil {
			return err
		}
	}
	return nil
}

// chainOverScan matches at most one Project, then Filters, then a Scan.
func chainOverScan(node plan.Node) (chain []plan.Node, _ *plan.Scan) {
	if project, ok := node.(*plan.Project); ok {
		chain, node = append(chain, project), project.Input
	}
	for {
		switch below := node.(type) {
		case *plan.Filter:
			chain, node = append(chain, below), below.Input
		case *plan.Scan:
			return chain, below
		default:
			return nil, nil
		}
	}
}

func useSubcolumns(env *function.Env, chain []plan.Node, scan *plan.Scan) error {
	if len(chain) == 0 || scan.Final || len(scan.Steps) > 0 {
		return nil
	}
	var places []*expr.Expr
	for _, node := range chain {
		switch node := node.(type) {
		case *plan.Project:
			for i := range node.Exprs {
				places = append(places, &node.Exprs[i])
			}
		case *plan.Filter:
			places = append(places, &node.Condition)
		}
	}
	whole := setOf(chain[0].Columns())
	for _, place := range places {
		expr.Walk(*place, func(e expr.Expr) bool {
			if column, ok := e.(*expr.Column); ok {
				whole.add(column)
			}
			return pieceOf(scan, e).column == nil
		})
	}
	var failure error
	var added []*expr.Column
	for _, place := range places {
		*place = expr.Replace(*place, func(e expr.Expr) expr.Expr {
			piece := pieceOf(scan, e)
			if piece.column == nil || whole[piece.column] {
				return nil
			}
			replacement, err := piece.restate(env, scan, e.Type())
			if err != nil {
				failure = err
				return nil
			}
			added = append(added, expr.Columns(replacement)...)
			return replacement
		})
	}
	offer(chain, scan, added)
	return failure
}

// offer adds columns to a scan and to the filters above it, all but the chain's last node.
func offer(chain []plan.Node, scan *plan.Scan, columns []*expr.Column) {
	with := func(output []*expr.Column) []*expr.Column {
		return expr.Columns(expr.List(slices.Concat(output, columns))...)
	}
	scan.Output = with(scan.Output)
	for _, node := range chain[1:] {
		filter := node.(*plan.Filter)
		filter.Output = with(filter.Output)
	}
}

// A piece is a call that one subcolumn can answer.
type piece struct {
	column   *expr.Column
	origin   plan.Origin
	function string // of the subcolumn and an operand, or "" for its value
	operand  expr.Expr
}

func pieceOf(scan *plan.Scan, e expr.Expr) piece {
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) == 0 {
		return piece{}
	}
	column, _ := call.Args[0].(*expr.Column)
	origin, ok := scan.Table.OriginOf(column)
	if !ok || origin.Virtual || origin.Subcolumn != "" {
		return piece{}
	}
	name, kind := call.Func.Name, column.Type().Kind
	if kind == types.KindString && len(call.Args) == 2 && isEmptyString(call.Args[1]) {
		name = map[string]string{"equals": "empty", "notEquals": "notEmpty"}[name]
	}
	applied, ok := map[string]string{"length": "", "empty": "equals", "notEmpty": "notEquals"}[name]
	var operand expr.Expr = expr.Unsigned(0)
	switch {
	case ok && kind == types.KindString:
		origin.Subcolumn = "size"
	case ok && (kind == types.KindArray || kind == types.KindMap):
		origin.Subcolumn = "size0"
	case name == "isNull" && kind == types.KindNullable:
		origin.Subcolumn = "null"
	case name == "isNotNull" && kind == types.KindNullable:
		origin.Subcolumn, applied = "null", "equals"
	case name == "mapKeys" && kind == types.KindMap:
		origin.Subcolumn = "keys"
	case name == "mapValues" && kind == types.KindMap:
		origin.Subcolumn = "values"
	case name == "mapContainsKey" && kind == types.KindMap && len(expr.Columns(call.Args[1])) == 0:
		origin.Subcolumn, applied, operand = "keys", "has", call.Args[1]
	default:
		return piece{}
	}
	return piece{column, origin, applied, operand}
}

func isEmptyString(e expr.Expr) bool {
	c, ok := e.(*expr.Const)
	return ok && c.Type().Kind == types.KindString && len(vector.StringAt(c.Value, 0)) == 0
}

func (p piece) restate(env *function.Env, scan *plan.Scan, t *types.Type) (e expr.Expr, err error) {
	path, _ := subcolumn.Resolve(p.column.Type(), p.origin.Subcolumn)
	e = scan.Table.ColumnOf(p.origin, path.Type)
	if p.function != "" {
		if e, err = expr.NewCall(env, p.function, e, p.operand); err != nil {
			return nil, err
		}
	}
	return expr.Cast(env, e, t)
}
