package container

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A mapping is the first array or map of a higher-order function, and its lambda's value for each element.
type mapping struct {
	*vector.Array
	arena  *vector.Arena
	values vector.Vector
}

func (m mapping) mask() []uint8 { return vector.Mask(m.arena, m.values) }

// around returns other elements in the same arrays.
func (m mapping) around(elems vector.Vector) vector.Vector {
	return &vector.Array{Offsets: m.Offsets, Elems: elems}
}

// A reducer is what tells higher-order functions apart. From the types of the first array
// and of the lambda's values it gives the result's type, or nil to refuse them, and how to compute it.
type reducer func(source, value *types.Type) (*types.Type, func(mapping) vector.Vector)

// higherOrder defines a function of a lambda and arrays. Without a lambda, the elements are the values.
func higherOrder(names string, reduce reducer, doc string) function.Def {
	def := define(names, 1, many, 0, bindHigherOrder(types.KindArray, reduce), doc)
	def.LambdaParams = elementTypes
	return def
}

func elementTypes(args []*types.Type) ([]*types.Type, error) {
	elems := make([]*types.Type, len(args))
	for i, t := range args {
		if t.Kind != types.KindArray {
			return nil, function.ErrTypes
		}
		elems[i] = t.Elem()
	}
	return elems, nil
}

func bindHigherOrder(kind types.Kind, reduce reducer) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		first := int(numeric.Flag(b.Args[0].Lambda))
		if len(b.Args) == first || len(b.Args) > 1 && first == 0 || b.Type(first).Kind != kind {
			return nil, function.ErrTypes
		}
		value := b.Type(0).Plain()
		if first == 0 {
			value = value.Elem()
		} else if len(value.Bare().Elems) > 0 { // LowCardinality stays inside what a lambda builds
			value = b.Type(0)
		}
		result, finish := reduce(b.Type(first), value)
		if result == nil {
			return nil, function.ErrTypes
		}
		return &function.Impl{Type: result, Total: len(b.Args) == first+1, Kernel: func(in *function.Input) (vector.Vector, error) {
			offsets, params, err := aligned(in.Arena, in.Args[first:])
			if err != nil {
				return nil, err
			}
			m := mapping{&vector.Array{Offsets: offsets, Elems: params[0]}, in.Arena, params[0]}
			if kind == types.KindMap {
				params = []vector.Vector{vector.Field(in.Arena, m.Elems, 0), vector.Field(in.Arena, m.Elems, 1)}
			}
			if in.Lambda != nil {
				if m.values, err = in.Lambda(params, vector.Owners(in.Arena, offsets)); err != nil {
					return nil, err
				}
			}
			return finish(m), nil
		}}, nil
	}
}

func lambdaFunctions() []function.Def {
	fold := define("arrayFold", 3, many, function.OwnNulls, bindFold, "An accumulator, changed by a lambda for each element.")
	fold.LambdaParams = func(args []*types.Type) ([]*types.Type, error) {
		if len(args) < 2 {
			return nil, function.ErrTypes
		}
		elems, err := elementTypes(args[:len(args)-1])
		return append([]*types.Type{args[len(args)-1]}, elems...), err
	}
	return []function.Def{
		higherOrder("arrayMap", mapped, "A lambda's value for each element."),
		higherOrder("arrayFilter", conditional(filtered), "The elements that meet a condition."),
		higherOrder("arrayExists", conditional(exists), "Whether any element meets a condition."),
		higherOrder("arrayAll", conditional(forAll), "Whether every element meets a condition."),
		higherOrder("arrayCount", conditional(counted), "How many elements meet a condition."),
		higherOrder("arrayFirst", conditional(found(firstPlaces, false)), "The first element that meets a condition, or the default."),
		higherOrder("arrayLast", conditional(found(lastPlaces, false)), "The last element that meets a condition, or the default."),
		higherOrder("arrayFirstOrNull", conditional(found(firstPlaces, true)), "The first element that meets a condition, or NULL."),
		higherOrder("arrayLastOrNull", conditional(found(lastPlaces, true)), "The last element that meets a condition, or NULL."),
		higherOrder("arrayFirstIndex", conditional(foundAt(firstPlaces)), "The position of the first element that meets a condition, or 0."),
		higherOrder("arrayLastIndex", conditional(foundAt(lastPlaces)), "The position of the last element that meets a condition, or 0."),
		higherOrder("arrayFill", conditional(filled(1)), "Repeats the previous element where a condition fails."),
		higherOrder("arrayReverseFill", conditional(filled(-1)), "Repeats the next element where a condition fails."),
		higherOrder("arraySplit", conditional(split(0)), "Cuts an array before each element that meets a condition."),
		higherOrder("arrayReverseSplit", conditional(split(1)), "Cuts an array after each element that meets a condition."),
		higherOrder("arraySort", sorted(1), "An array in ascending order of its elements, or of a lambda's values."),
		higherOrder("arrayReverseSort", sorted(-1), "An array in descending order of its elements, or of a lambda's values."),
		partialSort("arrayPartialSort", 1),
		partialSort("arrayPartialReverseSort", -1),
		higherOrder("arrayCompact", compacted, "An array without consecutive repeats."),
		fold,
	}
}

// conditional admits only lambdas that give a truth value.
func conditional(reduce reducer) reducer {
	return func(source, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
		if kind := value.Bare().Kind; kind != types.KindUInt8 && kind != types.KindBool && kind != types.KindNothing {
			return nil, nil
		}
		return reduce(source, value)
	}
}

func mapped(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return types.Array(value), func(m mapping) vector.Vector { return m.around(m.values) }
}

func filtered(source, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return source, func(m mapping) vector.Vector { return filter(m.arena, m.Offsets, m.Elems, m.mask()) }
}

func exists(_, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return types.UInt8, func(m mapping) vector.Vector { return anyOf(m.arena, firstPlaces(m.arena, m.Offsets, m.mask())) }
}

func forAll(_, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return types.UInt8, func(m mapping) vector.Vector {
		results, mask := vector.Alloc[uint8](m.arena, m.Len()), m.mask()
		for row := range results {
			results[row] = numeric.Flag(bytes.IndexByte(mask[m.Offsets[row]:m.Offsets[row+1]], 0) < 0)
		}
		return vector.Of(results...)
	}
}

func counted(_, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return types.UInt32, func(m mapping) vector.Vector { return vector.Of(countTrue(m.arena, m.Offsets, m.mask())...) }
}

func found(places maskReducer, orNull bool) reducer {
	return func(source, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
		result := source.Elem()
		if orNull {
			result = result.OrNull()
		}
		return result, func(m mapping) vector.Vector {
			return elementsAt(m.arena, result, m.Elems, places(m.arena, m.Offsets, m.mask()))
		}
	}
}

func foundAt(places maskReducer) reducer {
	return func(_, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
		return types.UInt32, func(m mapping) vector.Vector {
			return vector.Of(withinRows(m.Offsets, places(m.arena, m.Offsets, m.mask()))...)
		}
	}
}

func filled(step int) reducer {
	return func(source, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
		return source, func(m mapping) vector.Vector {
			mask := m.mask()
			positions := vector.Sequence(m.arena, len(mask))
			for row := range m.Len() {
				from, to := m.Offsets[row], m.Offsets[row+1]
				at := from + 1
				if step < 0 {
					at = to - 2
				}
				for ; from <= at && at < to; at += step {
					if mask[at] == 0 {
						positions[at] = positions[at-step]
					}
				}
			}
			return m.around(m.Elems.Take(m.arena, positions))
		}
	}
}

// split starts a new part at each element that lies lag places after a true one.
func split(lag int) reducer {
	return func(source, _ *types.Type) (*types.Type, func(mapping) vector.Vector) {
		return types.Array(source), func(m mapping) vector.Vector {
			mask := m.mask()
			outer, starts := vector.Zeros[int](m.arena, m.Len()+1), vector.Alloc[int](m.arena, len(mask)+1)[:0]
			for row := range m.Len() {
				for at := m.Offsets[row]; at < m.Offsets[row+1]; at++ {
					if at == m.Offsets[row] || mask[at-lag] != 0 {
						starts = append(starts, at)
					}
				}
				outer[row+1] = len(starts)
			}
			return &vector.Array{Offsets: outer, Elems: &vector.Array{Offsets: append(starts, len(mask)), Elems: m.Elems}}
		}
	}
}

// sortCloseIntegers sorts words that hold a value above its position, or returns nil if the values do not fit.
func sortCloseIntegers(m mapping, t *types.Type, direction int) (positions []uint32) {
	if storage := t.Storage(); storage == nil || !storage.IsInteger() || t.Width() > 8 || m.Elems.Len() == 0 {
		return nil
	}
	words := cast.Int64s(m.arena, m.values)
	least, greatest := simd.MinMax(words)
	if uint64(greatest-least) > math.MaxInt32 || least < 0 && t.Storage().Kind == types.KindUInt64 {
		return nil
	}
	for i, value := range words {
		words[i] = (value-least)*int64(direction)<<32 | int64(i)
	}
	for row := range m.Len() {
		slices.Sort(words[m.Offsets[row]:m.Offsets[row+1]])
	}
	return vector.Convert[uint32](m.arena, words)
}

// ordering compares the values at two positions, ascending for 1 and descending for -1.
// Either way NaN and then NULL come last.
func ordering(a *vector.Arena, t *types.Type, values vector.Vector, direction int) func(i, j uint32) int {
	if t.IsInteger() && t.Width() <= 8 && t.Kind != types.KindUInt64 {
		keys := numeric.As[int64](a, values)
		return func(i, j uint32) int { return direction * cmp.Compare(keys[i], keys[j]) }
	}
	return func(i, j uint32) int {
		return direction * vector.Compare(values, int(i), values, int(j), vector.NullOrder(direction))
	}
}

func sorted(direction int) reducer {
	return func(source, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
		return source, func(m mapping) vector.Vector {
			if positions := sortCloseIntegers(m, value, direction); positions != nil {
				return m.around(m.Elems.Take(m.arena, positions))
			}
			positions, compare := vector.Sequence(m.arena, m.Elems.Len()), ordering(m.arena, value, m.values, direction)
			for row := range m.Len() {
				slices.SortFunc(positions[m.Offsets[row]:m.Offsets[row+1]], func(i, j uint32) int { return cmp.Or(compare(i, j), cmp.Compare(i, j)) })
			}
			return m.around(m.Elems.Take(m.arena, positions))
		}
	}
}

// partialSort sorts the whole array, which leaves its first elements as a partial sort must.
func partialSort(name string, direction int) function.Def {
	def := define(name, 2, many, 0, func(b *function.Binding) (*function.Impl, error) {
		limit := int(numeric.Flag(b.Args[0].Lambda))
		b.Require(b.Type(limit).IsInteger())
		impl, err := bindHigherOrder(types.KindArray, sorted(direction))(&function.Binding{Env: b.Env, Args: slices.Delete(slices.Clone(b.Args), limit, limit+1)})
		if err != nil {
			return nil, err
		}
		return &function.Impl{Type: impl.Type, Total: impl.Total, Kernel: func(in *function.Input) (vector.Vector, error) {
			in.Args = slices.Delete(in.Args, limit, limit+1)
			return impl.Kernel(in)
		}}, nil
	}, "An array whose first so many elements are in that order.")
	def.LambdaParams = func(args []*types.Type) ([]*types.Type, error) { return elementTypes(args[min(1, len(args)):]) }
	return def
}

func compacted(source, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	return source, func(m mapping) vector.Vector {
		identities := identify(m.arena, value, m.values)
		return pick(m.arena, m.Len(), m.Elems, func(p *picker, row int) {
			for at := m.Offsets[row]; at < m.Offsets[row+1]; at++ {
				if at == m.Offsets[row] || identities[at] != identities[at-1] {
					p.add(at)
				}
			}
		})
	}
}
