package container

import (
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func mapFunctions() []function.Def {
	return []function.Def{
		define("map", 0, many, asGiven|total, bindMap, "The map of keys and values given in turn."),
		define("mapFromArrays MAP_FROM_ARRAYS", 2, 2, function.OwnLowCardinality, bindFromArrays, "The map of an array of keys and one of values."),
		define("mapKeys", 1, 1, total, bindSide(0), "The keys of a map."),
		define("mapValues", 1, 1, total, bindSide(1), "The values of a map."),
		define("mapContainsKey mapContains", 2, 2, asGiven, throughMap("has", 0), "Whether a map has a key."),
		define("mapContainsValue", 2, 2, asGiven, throughMap("has", 1), "Whether a map has a value."),
		define("mapContainsKeyLike", 2, 2, 0, bindLike(0, exists), "Whether a key matches a LIKE pattern."),
		define("mapContainsValueLike", 2, 2, 0, bindLike(1, exists), "Whether a value matches a LIKE pattern."),
		define("mapExtractKeyLike", 2, 2, 0, bindLike(0, filtered), "The entries whose key matches a LIKE pattern."),
		define("mapExtractValueLike", 2, 2, 0, bindLike(1, filtered), "The entries whose value matches a LIKE pattern."),
		define("mapConcat", 1, many, function.OwnLowCardinality|total, bindMapConcat, "The entries of several maps."),
		define("mapUpdate", 2, 2, total, bindMapUpdate, "A map with the entries of another in place of those with their keys."),
		overEntries("mapFilter", conditional(filtered), "The entries that meet a condition."),
		overEntries("mapExists", conditional(exists), "Whether any entry meets a condition."),
		overEntries("mapAll", conditional(forAll), "Whether every entry meets a condition."),
		overEntries("mapApply", remapped, "The map of the pairs that a lambda gives for each entry."),
		overEntries("mapSort", sorted(1), "A map in ascending order of its keys, or of a lambda's values."),
		overEntries("mapReverseSort", sorted(-1), "A map in descending order of its keys, or of a lambda's values."),
	}
}

func overEntries(names string, reduce reducer, doc string) function.Def {
	def := define(names, 1, 2, function.OwnLowCardinality, bindHigherOrder(types.KindMap, reduce), doc)
	def.LambdaParams = func(args []*types.Type) ([]*types.Type, error) {
		if len(args) != 1 || args[0].Kind != types.KindMap {
			return nil, function.ErrTypes
		}
		return args[0].Elems, nil
	}
	return def
}

func remapped(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	if value.Kind != types.KindTuple || len(value.Elems) != 2 || value.Elems[0].IsNullable() {
		return nil, nil
	}
	return types.Map(value.Elems[0], value.Elems[1]), func(m mapping) vector.Vector { return m.around(vector.Unwrap(m.arena, m.values)) }
}

func bindMap(b *function.Binding) (*function.Impl, error) {
	if len(b.Args)%2 != 0 {
		return nil, errors.New("it takes an even number of arguments")
	}
	var sides [2][]function.Term
	for i, term := range b.Terms() {
		sides[i%2] = append(sides[i%2], term)
	}
	keys := b.Apply("array", sides[0]...)
	b.Require(keys.Type.Kind == types.KindArray && !keys.Type.Elem().IsNullable())
	return b.Apply("mapFromArrays", keys, b.Apply("array", sides[1]...)).Impl(), nil
}

func bindFromArrays(b *function.Binding) (*function.Impl, error) {
	var sides [2]*types.Type
	for i, t := range b.Types() {
		if t.Kind == types.KindMap {
			sides[i] = types.Tuple(t.Elems...)
		} else {
			sides[i] = elemOf(b, i)
		}
	}
	if sides[0].IsNullable() {
		sides[0] = sides[0].Bare()
		b.Cast(0, types.Array(sides[0]))
	}
	return &function.Impl{Type: types.Map(sides[0], sides[1]), Kernel: zip}, nil
}

// sideOf returns the array of the keys (0) or values (1) of the map that is argument 0.
func sideOf(b *function.Binding, side int) function.Term {
	if !b.Require(b.Type(0).Kind == types.KindMap) {
		return b.Term(0)
	}
	return b.Term(0).Then(types.Array(b.Type(0).Elems[side]), func(a *vector.Arena, v vector.Vector) vector.Vector {
		maps := vector.Unwrap(a, v).(*vector.Array)
		return &vector.Array{Offsets: maps.Offsets, Elems: vector.Field(a, maps.Elems, side)}
	})
}

func bindSide(side int) binder {
	return func(b *function.Binding) (*function.Impl, error) { return sideOf(b, side).Impl(), nil }
}

func throughMap(name string, side int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		return b.Apply(name, sideOf(b, side), b.Term(1)).Impl(), nil
	}
}

func bindLike(side int, reduce reducer) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Type(0).Kind != types.KindMap {
			return nil, function.ErrTypes
		}
		like, err := b.Call("like", function.Arg{Type: b.Type(0).Elems[side]}, b.Args[1])
		if err != nil {
			return nil, err
		}
		result, finish := reduce(b.Type(0), like.Type)
		return &function.Impl{Type: result, Total: like.Total, Kernel: func(in *function.Input) (vector.Vector, error) {
			maps := in.Array(0)
			mask, err := matcher{like}.mask(in, maps.Offsets, vector.Field(in.Arena, maps.Elems, side))
			if err != nil {
				return nil, err
			}
			return finish(mapping{maps, in.Arena, vector.Of(mask...)}), nil
		}}, nil
	}
}

func unifyMaps(b *function.Binding) (*types.Type, error) {
	common := commonOf(b, b.Types()...)
	if common.Kind != types.KindMap {
		return nil, function.ErrTypes
	}
	for i := range b.Args {
		b.Cast(i, common)
	}
	return common, nil
}

func bindMapConcat(b *function.Binding) (*function.Impl, error) {
	common, err := unifyMaps(b)
	if err != nil {
		return nil, err
	}
	return concatenation(common), nil
}

func bindMapUpdate(b *function.Binding) (*function.Impl, error) {
	common, err := unifyMaps(b)
	if err != nil {
		return nil, err
	}
	entry := common.Elem()
	return &function.Impl{Type: common, Kernel: func(in *function.Input) (vector.Vector, error) {
		lists := listsOf(in)
		entries := pool(in.Arena, entry, lists)
		keys := identify(in.Arena, common.Elems[0], vector.Field(in.Arena, entries, 0))
		replacedIn := vector.Zeros[int](in.Arena, len(keys))
		return pick(in.Arena, in.Rows, entries, func(p *picker, row int) {
			from, to := lists[1].span(row)
			for _, key := range keys[from:to] {
				replacedIn[key] = row + 1
			}
			for at, end := lists[0].span(row); at < end; at++ {
				if replacedIn[keys[at]] != row+1 {
					p.add(at)
				}
			}
			p.addSpan(from, to)
		}), nil
	}}, nil
}
