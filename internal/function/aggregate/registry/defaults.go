package registry

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// FillDefaults serves whatever shows the bytes of states. In a vector, the default of an AggregateFunction type,
// as on the missing side of a join, has none. At any depth of v, it becomes the state of no rows.
func FillDefaults(a *vector.Arena, t *types.Type, v vector.Vector) (vector.Vector, error) {
	if !t.Contains(func(t *types.Type) bool { return t.Kind == types.KindAggregateFunction }) {
		return v, nil
	}
	switch v := vector.Unwrap(a, v).(type) {
	case *vector.Strings:
		return fillStates(a, t, v)
	case *vector.Array:
		elems, err := FillDefaults(a, t.Elem(), v.Elems)
		return &vector.Array{Offsets: v.Offsets, Elems: elems}, err
	case *vector.Tuple:
		filled := &vector.Tuple{Fields: slices.Clone(v.Fields), Rows: v.Rows}
		for i, field := range v.Fields {
			var err error
			if filled.Fields[i], err = FillDefaults(a, t.Elems[i], field); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return v, nil
}

func fillStates(a *vector.Arena, t *types.Type, states *vector.Strings) (vector.Vector, error) {
	isDefault := vector.Zeros[uint32](a, states.Len())
	for row := range isDefault {
		if len(states.At(row)) == 0 {
			isDefault[row] = 1
		}
	}
	if !slices.Contains(isDefault, 1) {
		return states, nil
	}
	merging, err := Merging(nil, t)
	if err != nil {
		return nil, err
	}
	none := merging.New(nil)
	none.Resize(1)
	empty, err := none.Results(a, []uint32{0})
	if err != nil {
		return nil, err
	}
	return vector.Choose(a, t, []vector.Vector{states, vector.Repeat(empty, states.Len())}, isDefault), nil
}
