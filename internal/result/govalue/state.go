package govalue

import (
	"bytes"
	"sync"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// stateBytes gives an aggregate's state in its stored form. The type's default, which has
// no bytes in a vector, becomes the state of no rows, or nil if that form is not known.
func stateBytes(t *types.Type) element {
	ofNoRows := sync.OnceValue(func() []byte {
		filled, err := registry.FillDefaults(nil, t, vector.Default(t))
		if err != nil {
			return nil
		}
		return vector.StringAt(filled, 0)
	})
	return elementOf(func(v vector.Vector, i int) []byte {
		if state := vector.StringAt(v, i); len(state) > 0 {
			return bytes.Clone(state)
		}
		return bytes.Clone(ofNoRows())
	})
}
