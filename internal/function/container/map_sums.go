package container

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func mapSumFunctions() []function.Def {
	return []function.Def{
		define("mapAdd", 2, many, 0, bindMapSum(false), "The sums of several maps' values for each key, in order of the keys."),
		define("mapPopulateSeries", 1, 3, 0, bindPopulateSeries, "A map with zeros for the integer keys that it lacks, up to its greatest or a given one."),
		define("mapSubtract", 2, many, 0, bindMapSum(true), "The first map's values minus those of the others, in order of the keys."),
	}
}

func bindMapSum(subtract bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Type(0).Kind == types.KindTuple {
			return bindPairSum(b)
		}
		key, sums := types.Nothing, make([]*types.Type, len(b.Args))
		for i, t := range b.Types() {
			if t.Kind != types.KindMap || !t.Elems[1].IsNative() || i > 0 && !t.Elems[0].Equal(key) {
				return nil, function.ErrTypes
			}
			key, sums[i] = t.Elems[0], sumType(t.Elems[1])
		}
		result := types.Map(key, sums[0])
		for i, sum := range sums {
			b.Require(sum.IsFloat() == sums[0].IsFloat())
			b.Cast(i, result)
		}
		return &function.Impl{Type: result, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
			if sums[0].IsFloat() {
				return sumMaps[float64](in, result, subtract), nil
			}
			return sumMaps[int64](in, result, subtract), nil
		}}, nil
	}
}

// bindPairSum takes each map as a tuple of an array of keys and one of values.
func bindPairSum(b *function.Binding) (*function.Impl, error) {
	maps := b.Terms()
	for i, pair := range maps {
		if pair.Type.Kind != types.KindTuple {
			return nil, function.ErrTypes
		}
		maps[i] = b.Apply("mapFromArrays", pair.Fields()...)
	}
	sum := b.Apply(b.Name, maps...)
	return b.Apply("tuple", b.Apply("mapKeys", sum), b.Apply("mapValues", sum)).Impl(), nil
}

func sumMaps[T int64 | float64](in *function.Input, t *types.Type, subtract bool) vector.Vector {
	a, lists := in.Arena, listsOf(in)
	entries := pool(in.Arena, t.Elem(), lists)
	keys, values := vector.Field(a, entries, 0), numeric.As[T](a, vector.Field(a, entries, 1))
	compare := ordering(a, t.Elems[0], keys, 1)
	var positions []uint32
	var sums []T
	result := pick(a, in.Rows, keys, func(p *picker, row int) {
		positions = positions[:0]
		for i := range lists {
			for at, to := lists[i].span(row); at < to; at++ {
				positions = append(positions, uint32(at))
			}
		}
		slices.SortStableFunc(positions, compare)
		for i, at := range positions {
			if i == 0 || compare(positions[i-1], at) != 0 {
				p.add(int(at))
				sums = append(sums, 0)
			}
			if subtract && int(at) >= lists[1].base {
				sums[len(sums)-1] -= values[at]
			} else {
				sums[len(sums)-1] += values[at]
			}
		}
	})
	result.Elems = &vector.Tuple{Fields: []vector.Vector{result.Elems, numeric.Store(a, t.Elems[1], vector.Of(sums...))}, Rows: len(sums)}
	return result
}
