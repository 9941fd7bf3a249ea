package catalog

import (
	"slices"

	"github.com/mergetree/mergetree/parse"
)

// StoredKey restates % as the older function that partition keys are computed with.
func StoredKey(key []parse.Expr) []parse.Expr {
	restated := slices.Clone(key)
	for i, e := range restated {
		if call, ok := e.(*parse.Call); ok {
			inner := *call
			if inner.Args = StoredKey(call.Args); inner.Name == "modulo" {
				inner.Name = "moduloLegacy"
			}
			restated[i] = &inner
		}
	}
	return restated
}
