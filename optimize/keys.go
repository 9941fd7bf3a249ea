package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/expr"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/plan"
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
