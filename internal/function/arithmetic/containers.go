package arithmetic

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// bindContainers applies an operator to the fields of tuples or the elements of arrays.
// Two of them can be added and subtracted; one can be scaled by a number.
func bindContainers(b *function.Binding) (*function.Impl, error) {
	left, right := b.Type(0).Kind, b.Type(1).Kind
	additive := b.Name == "plus" || b.Name == "minus"
	switch {
	case left == types.KindTuple && right == types.KindTuple && b.Name == "multiply":
		return b.Apply("dotProduct", b.Terms()...).Impl(), nil
	case additive != (left == right):
		return nil, function.ErrTypes
	case left == types.KindArray || right == types.KindArray:
		return bindElementwise(b)
	case left == types.KindTuple || right == types.KindTuple && b.Name == "multiply":
		return fieldwise(b.Name)(b)
	}
	return nil, function.ErrTypes
}

// ofTuples defines a function that applies an operator to any number of tuples, from the left.
func ofTuples(names, operator, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, function.Many}, Bind: func(b *function.Binding) (*function.Impl, error) {
		if len(b.Args) == 2 {
			return fieldwise(operator)(b)
		}
		result := b.Term(0)
		for _, next := range b.Terms()[1:] {
			result = b.Apply(b.Name, result, next)
		}
		return result.Impl(), nil
	}}
}

func fieldwise(name string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		first := slices.IndexFunc(b.Types(), func(t *types.Type) bool { return t.Kind == types.KindTuple })
		if first < 0 {
			return nil, function.ErrTypes
		}
		fields := make([]function.Term, len(b.Type(first).Elems))
		for i := range fields {
			args := b.Terms()
			for side, arg := range args {
				if arg.Type.Kind == types.KindTuple && b.Require(len(arg.Type.Elems) == len(fields)) {
					args[side] = arg.Fields()[i]
				}
			}
			fields[i] = b.Apply(name, args...)
		}
		return b.Apply("tuple", fields...).Impl(), nil
	}
}

func bindElementwise(b *function.Binding) (*function.Impl, error) {
	args, isArray := make([]function.Arg, 2), [2]bool{}
	for i, t := range b.Types() {
		if args[i].Type, isArray[i] = t, t.Kind == types.KindArray; isArray[i] {
			args[i].Type = t.Elem()
		}
	}
	each, err := b.Call(b.Name, args...)
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: types.Array(each.Type), Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets := in.Array(slices.Index(isArray[:], true)).Offsets
		var elems [2]vector.Vector
		for i := range elems {
			if !isArray[i] {
				elems[i] = in.Args[i].Take(in.Arena, vector.Owners(in.Arena, offsets))
			} else if array := in.Array(i); slices.Equal(array.Offsets, offsets) {
				elems[i] = array.Elems
			} else {
				return nil, errors.New("the arrays must have the same length")
			}
		}
		results, err := each.Eval(in.Arena, offsets[in.Rows], elems[:]...)
		return &vector.Array{Offsets: offsets, Elems: results}, err
	}}, nil
}
