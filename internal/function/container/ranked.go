package container

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func rankedFunctions() []function.Def {
	return []function.Def{
		define("arrayEnumerateUniqRanked", 1, many, 0, bindRanked(func(r ranks) []uint32 { return r.occurrence }), "arrayEnumerateUniq for nested arrays."),
		define("arrayEnumerateDenseRanked", 1, many, 0, bindRanked(func(r ranks) []uint32 { return r.dense }), "arrayEnumerateDense for nested arrays."),
	}
}

// A nesting is the arguments of a ranked enumeration: an optional depth at which counting
// restarts, then arrays, each optionally followed by how deep to look into it.
type nesting struct {
	restart   int
	positions []int
	depths    []int
}

func nestingOf(b *function.Binding) (n nesting, err error) {
	n.restart = 1
	for i, t := range b.Types() {
		switch last := len(n.depths) - 1; {
		case t.Kind == types.KindArray:
			depth := 0
			for ; t.Kind == types.KindArray; t = t.Elem() {
				depth++
			}
			n.positions, n.depths = append(n.positions, i), append(n.depths, depth)
		case i == 0:
			n.restart = int(b.ConstInt(i))
		case last >= 0 && n.positions[last] == i-1 && 1 <= b.ConstInt(i) && b.ConstInt(i) <= int64(n.depths[last]):
			n.depths[last] = int(b.ConstInt(i))
		default:
			return n, function.ErrTypes
		}
	}
	if len(n.depths) == 0 || n.restart < 1 || n.restart > slices.Max(n.depths) {
		return n, function.ErrTypes
	}
	return n, nil
}

// descend returns the offsets of each level, and the values at the deepest one.
// Those of shallower arrays are repeated.
func (n nesting) descend(in *function.Input) (levels [][]int, values []vector.Vector, err error) {
	for _, position := range n.positions {
		values = append(values, in.Args[position])
	}
	for level := range slices.Max(n.depths) {
		var arrays []vector.Vector
		for i, depth := range n.depths {
			if depth > level {
				arrays = append(arrays, values[i])
			}
		}
		offsets, elems, err := aligned(in.Arena, arrays)
		if err != nil {
			return nil, nil, err
		}
		for i, depth := range n.depths {
			if depth > level {
				values[i], elems = elems[0], elems[1:]
			} else {
				values[i] = values[i].Take(in.Arena, vector.Owners(in.Arena, offsets))
			}
		}
		levels = append(levels, offsets)
	}
	return levels, values, nil
}

func bindRanked(numbers func(ranks) []uint32) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		n, err := nestingOf(b)
		if err != nil {
			return nil, err
		}
		fields, result := make([]*types.Type, len(n.depths)), types.UInt32
		for i, depth := range n.depths {
			for fields[i] = b.Type(n.positions[i]); depth > 0; depth-- {
				fields[i] = fields[i].Elem()
			}
		}
		for range slices.Max(n.depths) {
			result = types.Array(result)
		}
		entry := types.Tuple(fields...)
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			levels, values, err := n.descend(in)
			if err != nil {
				return nil, err
			}
			groups := slices.Clone(levels[n.restart-1])
			for _, inner := range levels[n.restart:] {
				for i, offset := range groups {
					groups[i] = inner[offset]
				}
			}
			entries := &vector.Tuple{Fields: values, Rows: values[0].Len()}
			var nested vector.Vector = vector.Of(numbers(rank(in.Arena, entry, groups, entries))...)
			for _, offsets := range slices.Backward(levels) {
				nested = &vector.Array{Offsets: offsets, Elems: nested}
			}
			return nested, nil
		}}, nil
	}
}
