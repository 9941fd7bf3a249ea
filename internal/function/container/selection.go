package container

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func selectionFunctions() []function.Def {
	const random = function.Volatile | function.AnyCase
	return []function.Def{
		topK("arrayTopK", -1, "The so many greatest elements, without NULLs."),
		topK("arrayBottomK", 1, "The so many least elements, without NULLs."),
		partialMapSort("mapPartialSort", 1),
		partialMapSort("mapPartialReverseSort", -1),
		define("arrayShuffle", 1, 2, random, bindShuffle(1), "An array in random order."),
		define("arrayPartialShuffle", 1, 3, random, bindShuffle(2), "An array whose first so many elements are chosen at random."),
		define("arrayRandomSample", 2, 2, function.Volatile, bindSample, "So many elements, chosen at random."),
	}
}

// withoutCount binds a higher-order function as if it lacked the count that follows its lambda.
// finish is given the result and the counts.
func withoutCount(b *function.Binding, bind binder, finish func(a *vector.Arena, result, counts vector.Vector) (vector.Vector, error)) (*function.Impl, error) {
	at := int(numeric.Flag(b.Args[0].Lambda))
	textual.CastIntegers(b, at)
	impl, err := bind(&function.Binding{Env: b.Env, Args: slices.Delete(slices.Clone(b.Args), at, at+1)})
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: impl.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		counts := in.Args[at]
		in.Args = slices.Delete(in.Args, at, at+1)
		result, err := impl.Kernel(in)
		if err != nil {
			return nil, err
		}
		return finish(in.Arena, result, counts)
	}}, nil
}

func topK(name string, direction int, doc string) function.Def {
	def := define(name, 2, many, 0, func(b *function.Binding) (*function.Impl, error) {
		return withoutCount(b, bindHigherOrder(types.KindArray, sortedWithoutNulls(direction)), firstElements)
	}, doc)
	def.LambdaParams = func(args []*types.Type) ([]*types.Type, error) { return elementTypes(args[min(1, len(args)):]) }
	return def
}

func sortedWithoutNulls(direction int) reducer {
	return func(source, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
		_, sort := sorted(direction)(source, value)
		return types.Array(source.Elem().Bare()), func(m mapping) vector.Vector {
			keep := vector.Alloc[uint8](m.arena, m.Elems.Len())
			for i := range keep {
				keep[i] = numeric.Flag(!vector.IsNull(m.Elems, i) && !vector.IsNull(m.values, i))
			}
			elems, _ := vector.SplitNulls(m.arena, m.Elems)
			kept := vector.Unwrap(m.arena, filter(m.arena, m.Offsets, elems, keep)).(*vector.Array)
			return sort(mapping{kept, m.arena, m.values.Take(m.arena, vector.Select(m.arena, keep))})
		}
	}
}

func firstElements(a *vector.Arena, arrays, countVector vector.Vector) (vector.Vector, error) {
	l, counts := listOf(a, arrays), vector.Values[int64](a, countVector)
	if slices.Min(counts) < 0 {
		return nil, errors.New("the number of elements must not be negative")
	}
	return pick(a, len(counts), l.elems, func(p *picker, row int) {
		from, to := l.span(row)
		p.addSpan(from, from+int(min(counts[row], int64(to-from))))
	}), nil
}

// partialMapSort sorts the whole map, as partialSort does an array.
func partialMapSort(name string, direction int) function.Def {
	whole := overEntries(name, sorted(direction), "A map whose first so many entries are in that order.")
	def := whole
	def.Arity = function.Arity{2, 3}
	def.Bind = func(b *function.Binding) (*function.Impl, error) {
		return withoutCount(b, whole.Bind, func(_ *vector.Arena, result, _ vector.Vector) (vector.Vector, error) { return result, nil })
	}
	def.LambdaParams = func(args []*types.Type) ([]*types.Type, error) { return whole.LambdaParams(args[min(1, len(args)):]) }
	return def
}

func shuffled(in *function.Input) vector.Vector {
	l := listOf(in.Arena, in.Args[0])
	return pick(in.Arena, in.Rows, l.elems, func(p *picker, row int) {
		start := len(p.positions)
		p.addSpan(l.span(row))
		added := p.positions[start:]
		rand.Shuffle(len(added), func(i, j int) { added[i], added[j] = added[j], added[i] })
	})
}

func bindShuffle(seedAt int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if len(b.Args) > seedAt {
			return nil, errs.Unsupported("a seed, whose effect in ClickHouse depends on its blocks")
		}
		elemOf(b, 0)
		textual.CastIntegers(b, 1)
		return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) { return shuffled(in), nil }}, nil
	}
}

func bindSample(b *function.Binding) (*function.Impl, error) {
	elemOf(b, 0)
	textual.CastIntegers(b, 1)
	return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) {
		return firstElements(in.Arena, shuffled(in), in.Args[1])
	}}, nil
}
