package reduce

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

func bindReduceInRanges(b *function.Binding) (*function.Impl, error) {
	var elems []*types.Type
	for _, t := range b.Types()[1:] {
		if t.Kind != types.KindArray {
			return nil, function.ErrTypes
		}
		elems = append(elems, t.Elem())
	}
	if pair := elems[0]; pair.Kind != types.KindTuple || len(pair.Elems) != 2 || !pair.Elems[0].IsInteger() || !pair.Elems[1].IsInteger() {
		return nil, function.ErrTypes
	}
	b.Cast(1, types.Array(types.Tuple(types.Int64, types.Int64)))
	f, err := registry.ResolveText(b.Env, b.ConstString(0), elems[1:])
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: types.Array(f.Type), Kernel: func(in *function.Input) (vector.Vector, error) {
		a, ranges, offsets := in.Arena, in.Array(1), in.Array(2).Offsets
		positions, bounds := expandRanges(a, ranges, offsets)
		args := make([]vector.Vector, len(elems)-1)
		for i := range args {
			array := in.Array(i + 2)
			if !slices.Equal(array.Offsets, offsets) {
				return nil, errors.New("the arrays differ in size")
			}
			args[i] = array.Elems.Take(a, positions)
		}
		results, err := apply(f, &function.Input{Arena: a, Rows: ranges.Elems.Len()}, args, vector.Owners(a, bounds))
		return &vector.Array{Offsets: ranges.Offsets, Elems: results}, err
	}}, nil
}

// expandRanges returns the positions of the elements in all ranges, and where each range starts among them.
// A range that starts outside its array is empty.
func expandRanges(a *vector.Arena, ranges *vector.Array, offsets []int) (positions []uint32, bounds []int) {
	indexes, lengths := vector.Values[int64](a, vector.Field(a, ranges.Elems, 0)), vector.Values[int64](a, vector.Field(a, ranges.Elems, 1))
	starts := vector.Zeros[int](a, len(indexes))
	bounds = vector.Zeros[int](a, len(indexes)+1)
	for i, row := range vector.Owners(a, ranges.Offsets) {
		size, start := int64(offsets[row+1]-offsets[row]), indexes[i]-1
		if indexes[i] < 0 {
			start = size + indexes[i]
		}
		if bounds[i+1] = bounds[i]; 0 <= start && start < size {
			starts[i] = offsets[row] + int(start)
			bounds[i+1] += int(min(uint64(lengths[i]), uint64(size-start)))
		}
	}
	positions = vector.Alloc[uint32](a, bounds[len(indexes)])
	for i, start := range starts {
		for at := bounds[i]; at < bounds[i+1]; at++ {
			positions[at] = uint32(start + at - bounds[i])
		}
	}
	return positions, bounds
}
