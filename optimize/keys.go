package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// dropDerivedKeys computes the keys that follow from other keys once for each group, not
// each row: GROUP BY a, a + 1, 'x' groups by a alone.
func (o *optimizer) dropDerivedKeys(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Aggregate) error {
		var plain, sources []*expr.Column // the keys that are columns of the rows, and those columns
		for _, key := range node.Keys {
			if source, ok := definition(node.Input, key).(*expr.Column); ok {
				plain, sources = append(plain, key), append(sources, source)
			}
		}
		above := plan.PassThrough(node)
		for i, key := range slices.Backward(slices.Clone(node.Keys)) {
			e := definition(node.Input, key)
			if len(node.Keys) > 1 && !slices.Contains(plain, key) && !expr.IsVolatile(e) && expr.UsesOnly(e, sources) {
				above.Exprs[i], node.Keys = expr.Rename(e, sources, plain), slices.Delete(node.Keys, i, i+1)
				*place = above
			}
		}
		return nil
	})
}

// unwrapInjectiveKeys groups by x in place of f(x) where no two values of x have the same f(x),
// and computes f once for each group.
func (o *optimizer) unwrapInjectiveKeys(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Aggregate) error {
		below, ok := node.Input.(*plan.Project)
		if !ok || !slices.ContainsFunc(node.Keys, func(key *expr.Column) bool { return injectiveArgument(definition(below, key)) != nil }) {
			return nil
		}
		above := plan.PassThrough(node)
		node.Keys = slices.Clone(node.Keys)
		for i, key := range node.Keys {
			whole := definition(below, key)
			inner := whole
			for argument := injectiveArgument(inner); argument != nil; argument = injectiveArgument(inner) {
				inner = argument
			}
			if x := provide(below, inner); inner != whole && !slices.Contains(node.Keys, x) {
				node.Keys[i], above.Exprs[i] = x, expr.Replace(whole, func(e expr.Expr) expr.Expr {
					if e == inner {
						return x
					}
					return nil
				})
			}
		}
		*place = above
		return nil
	})
}

// injective holds, for some functions, the types of the one varying argument whose values they keep apart.
var injective = map[string]func(*types.Type) bool{
	"toString": hasOneText, "concat": hasOneText,
	"IPv4NumToString": func(t *types.Type) bool { return t.Width() == 4 },
	"IPv6NumToString": func(t *types.Type) bool { return t.Kind == types.KindIPv6 },
	"UUIDNumToString": (*types.Type).IsString,
	"base64Encode":    isString, "reverse": isString,
	"hex":  func(t *types.Type) bool { return isString(t) || t.IsInteger() },
	"plus": (*types.Type).IsInteger, "minus": (*types.Type).IsInteger, "negate": (*types.Type).IsInteger,
	"bitNot": (*types.Type).IsInteger, "bitXor": (*types.Type).IsInteger,
}

func isString(t *types.Type) bool { return t.Kind == types.KindString }

// hasOneText excludes times, since an hour repeats when clocks go back.
func hasOneText(t *types.Type) bool {
	return t.IsInteger() && t.Kind != types.KindBool || isString(t) || t.Kind == types.KindDecimal ||
		t.Kind == types.KindDate || t.Kind == types.KindUUID || t.Kind == types.KindIPv4 || t.Kind == types.KindIPv6
}

// injectiveArgument returns the one argument of a call that is no constant, if the result tells all its values apart.
func injectiveArgument(e expr.Expr) (varying expr.Expr) {
	call, ok := e.(*expr.Call)
	if !ok || injective[call.Func.Name] == nil || expr.IsVolatile(e) || expr.HasSlots(e) {
		return nil
	}
	for _, arg := range call.Args {
		_, constant := arg.(*expr.Const)
		if !injective[call.Func.Name](arg.Type().Bare()) || !constant && varying != nil {
			return nil
		}
		if !constant {
			varying = arg
		}
	}
	return varying
}
