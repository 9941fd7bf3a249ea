package container

import (
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func nestingFunctions() []function.Def {
	return []function.Def{
		define("arrayTranspose", 1, 1, 0, bindTranspose, "The columns of an array of equally long arrays."),
		define("replicate", 2, 2, asGiven|total, bindReplicate, "A value, once for each element of an array."),
		define("nested", 2, many, 0, bindNested, "The array of named tuples that names and arrays make."),
		define("flattenTuple", 1, 1, total, bindFlattenTuple, "A named tuple with the fields of inner tuples as its own."),
	}
}

func bindTranspose(b *function.Binding) (*function.Impl, error) {
	b.Require(elemOf(b, 0).Kind == types.KindArray)
	return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) {
		a, outer := in.Arena, in.Array(0)
		inner := vector.Unwrap(a, outer.Elems).(*vector.Array)
		rows, columns := vector.Zeros[int](a, in.Rows+1), vector.Zeros[int](a, inner.Elems.Len()+1)[:1]
		positions := vector.Alloc[uint32](a, inner.Elems.Len())[:0]
		for row := range in.Rows {
			starts, width := inner.Offsets[outer.Offsets[row]:outer.Offsets[row+1]+1], 0
			for i := 1; i < len(starts); i++ {
				if width = starts[1] - starts[0]; starts[i]-starts[i-1] != width {
					return nil, errLengths
				}
			}
			for column := range width {
				for _, start := range starts[:len(starts)-1] {
					positions = append(positions, uint32(start+column))
				}
				columns = append(columns, len(positions))
			}
			rows[row+1] = len(columns) - 1
		}
		return &vector.Array{Offsets: rows, Elems: &vector.Array{Offsets: columns, Elems: inner.Elems.Take(a, positions)}}, nil
	}}, nil
}

func bindReplicate(b *function.Binding) (*function.Impl, error) {
	elemOf(b, 1)
	return &function.Impl{Type: types.Array(b.Type(0)), Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets := in.Array(1).Offsets
		return &vector.Array{Offsets: offsets, Elems: in.Args[0].Take(in.Arena, vector.Owners(in.Arena, offsets))}, nil
	}}, nil
}

func bindNested(b *function.Binding) (*function.Impl, error) {
	elems := elemsOf(b)
	if !elems[0].IsString() || b.Args[0].Const == nil {
		return nil, errors.New("argument 1 must be a constant array of names")
	}
	list := b.Args[0].Const.(*vector.Array).Elems
	if list.Len() != len(elems)-1 {
		return nil, errors.New("there must be a name for each array")
	}
	names := make([]string, list.Len())
	for i := range names {
		names[i] = string(vector.StringAt(list, i))
	}
	return &function.Impl{Type: types.Array(types.NamedTuple(names, elems[1:])), Kernel: func(in *function.Input) (vector.Vector, error) {
		in.Args = in.Args[1:]
		return zip(in)
	}}, nil
}

func bindFlattenTuple(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind != types.KindTuple || b.Type(0).Names == nil {
		return nil, function.ErrTypes
	}
	var names []string
	var leaves []function.Term
	var walk func(path string, term function.Term)
	walk = func(path string, term function.Term) {
		inner := term.Type
		for inner.Kind == types.KindArray {
			inner = inner.Elem()
		}
		if inner.Kind != types.KindTuple {
			names, leaves = append(names, path[1:]), append(leaves, term)
			return
		}
		for i, name := range fieldNames(inner) {
			walk(path+"."+name, term.Then(projection(term.Type, i)))
		}
	}
	walk("", b.Term(0))
	impl := b.Apply("tuple", leaves...).Impl()
	impl.Type = types.NamedTuple(names, impl.Type.Elems)
	return impl, nil
}
