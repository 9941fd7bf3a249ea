package optimize

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A term is an integer expression times a factor. The expression is nil for the constant 1.
// Factors are UInt64 and wrap around, as sums of integers do.
type term struct {
	value  expr.Expr
	factor uint64
}

// shareSums uses that sums of integers are linear: sum(a + 2 * b - 1) is sum(a) + 2 * sum(b) - count().
// It does so where that leaves no more sums to compute, which then need no arithmetic for each row.
func (o *optimizer) shareSums(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Aggregate) error {
		below, ok := node.Input.(*plan.Project)
		if !ok {
			return nil
		}
		sums, split := map[int][]term{}, false
		var summands []expr.Expr
		for i, call := range node.Calls {
			if call.Func.Name != "sum" || !isMachineInteger(call.Args[0].Type()) || expr.IsVolatile(definition(below, call.Args[0])) {
				continue
			}
			sums[i] = termsOf(definition(below, call.Args[0]), 1)
			split = split || len(sums[i]) > 1
			for _, t := range sums[i] {
				if t.value != nil && !expr.Contains(summands, t.value) {
					summands = append(summands, t.value)
				}
			}
		}
		if !split || len(summands) > len(sums) {
			return nil
		}
		above := plan.PassThrough(node)
		for _, i := range slices.Sorted(maps.Keys(sums)) {
			total, err := o.sumOfTerms(node, below, sums[i])
			if err == nil {
				above.Exprs[len(node.Keys)+i], err = expr.Cast(o.env, total, node.Calls[i].Output.Type())
			}
			if err != nil {
				return err
			}
		}
		*place = above
		return nil
	})
}

func isMachineInteger(t *types.Type) bool { return t.IsInteger() && t.IsNative() }

// termsOf takes factor * e apart. Narrow arithmetic widens and so is exact, and that of 64 bits wraps like the sum.
func termsOf(e expr.Expr, factor uint64) []term {
	if n, ok := integerOf(e); ok {
		return []term{{nil, factor * n}}
	}
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) != 2 || !isMachineInteger(call.Args[0].Type()) || !isMachineInteger(call.Args[1].Type()) {
		return []term{{e, factor}}
	}
	switch left, right := call.Args[0], call.Args[1]; call.Func.Name {
	case "plus":
		return append(termsOf(left, factor), termsOf(right, factor)...)
	case "minus":
		return append(termsOf(left, factor), termsOf(right, -factor)...)
	case "multiply":
		for i, arg := range call.Args {
			if n, ok := integerOf(arg); ok {
				return termsOf(call.Args[1-i], factor*n)
			}
		}
	}
	return []term{{e, factor}}
}

func integerOf(e expr.Expr) (uint64, bool) {
	constant, ok := e.(*expr.Const)
	if !ok {
		return 0, false
	}
	return numeric.As[uint64](nil, constant.Value)[0], true
}

func (o *optimizer) sumOfTerms(node *plan.Aggregate, below *plan.Project, terms []term) (total expr.Expr, err error) {
	for _, t := range terms {
		name, args := "count", []*expr.Column(nil)
		if t.value != nil {
			name, args = "sum", []*expr.Column{provide(below, t.value)}
		}
		var value expr.Expr
		if value, err = node.Call(o.env, name, args...); err == nil && t.factor != 1 {
			value, err = expr.NewCall(o.env, "multiply", value, expr.NewConst(types.UInt64, vector.Of(t.factor)))
		}
		if err == nil && total != nil {
			value, err = expr.NewCall(o.env, "plus", total, value)
		}
		if total = value; err != nil {
			return nil, err
		}
	}
	return total, nil
}
