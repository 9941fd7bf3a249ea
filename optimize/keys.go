package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// dropDerivedKeys computes the keys that follow from other keys once for each group, not
// each row: GROUP BY a, a + 1, 'x' groups by a alone.
func dropDerivedKeys(_ *function.Env, root *plan.Node) error {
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

// spellKeysLate groups by x in place of toString(x), where no two values have the same text.
func spellKeysLate(env *function.Env, root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, node *plan.Aggregate) error {
		below, ok := node.Input.(*plan.Project)
		if !ok || !slices.ContainsFunc(node.Keys, func(key *expr.Column) bool { return spelled(definition(below, key)) != nil }) {
			return nil
		}
		above := plan.PassThrough(node)
		node.Keys = slices.Clone(node.Keys)
		for i, key := range node.Keys {
			text := spelled(definition(below, key))
			if text == nil {
				continue
			}
			if x := provide(below, text.Args[0]); !slices.Contains(node.Keys, x) {
				late, err := expr.NewCall(env, text.Func.Name, x)
				if err != nil {
					return err
				}
				node.Keys[i], above.Exprs[i] = x, late
			}
		}
		*place = above
		return nil
	})
}

// spelled matches a call whose text tells all values of its argument apart.
func spelled(e expr.Expr) *expr.Call {
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) != 1 || call.Func.Name != "toString" && call.Func.Name != "IPv4NumToString" || expr.IsVolatile(e) {
		return nil
	}
	switch t := call.Args[0].Type().Bare(); {
	case t.IsInteger() && t.Kind != types.KindBool, t.Kind == types.KindDate, t.Kind == types.KindUUID, t.Kind == types.KindIPv4:
		if call.Func.Name == "toString" || t.Width() == 4 {
			return call
		}
	}
	return nil
}
