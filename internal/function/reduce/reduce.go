// Package reduce holds the scalar functions that apply an aggregate function within one row.
package reduce

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Aggregate states", Defs: []function.Def{
		{
			Names: "arrayReduce", Doc: "Applies the named aggregate function to the elements of arrays.",
			Arity: function.Arity{2, function.Many}, Bind: bindReduce,
		},
		{
			Names: "arrayReduceInRanges", Doc: "Applies the named aggregate function to each of several slices of arrays.",
			Arity: function.Arity{3, function.Many}, Bind: bindReduceInRanges,
		},
		{
			Names: "initializeAggregation", Doc: "Applies the named aggregate function to one row.",
			Arity: function.Arity{2, function.Many}, Flags: function.OwnNulls, Bind: bindInitialize,
		},
		{
			Names: "finalizeAggregation", Doc: "Returns the result of an aggregate function's state.",
			Arity: function.Arity{1, 1}, Bind: bindFinalize,
		},
	}}
}

func bindReduce(b *function.Binding) (*function.Impl, error) {
	var elems []*types.Type
	for _, t := range b.Types()[1:] {
		if t.Kind != types.KindArray {
			return nil, function.ErrTypes
		}
		elems = append(elems, t.Elem())
	}
	f, err := registry.ResolveText(b.Env, b.ConstString(0), elems)
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: f.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets, args := in.Array(1).Offsets, make([]vector.Vector, len(elems))
		for i := range args {
			array := in.Array(i + 1)
			if args[i] = array.Elems; !slices.Equal(array.Offsets, offsets) {
				return nil, errors.New("the arrays differ in size")
			}
		}
		return apply(f, in, args, vector.Owners(in.Arena, offsets))
	}}, nil
}

func bindInitialize(b *function.Binding) (*function.Impl, error) {
	f, err := registry.ResolveText(b.Env, b.ConstString(0), b.Types()[1:])
	if err != nil {
		return nil, err
	}
	return forEachRow(f, 1), nil
}

func bindFinalize(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind != types.KindAggregateFunction {
		return nil, function.ErrTypes
	}
	f, err := registry.Finalizer(b.Env, b.Type(0))
	if err != nil {
		return nil, err
	}
	return forEachRow(f, 0), nil
}

// forEachRow applies f to the arguments from the given one on.
func forEachRow(f *aggregate.Func, first int) *function.Impl {
	return &function.Impl{Type: f.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		return apply(f, in, in.Args[first:], vector.Sequence(in.Arena, in.Rows))
	}}
}

// apply makes a group of each row of in. owners gives the group of each row of args.
func apply(f *aggregate.Func, in *function.Input, args []vector.Vector, owners []uint32) (vector.Vector, error) {
	states := f.New(in.Arena.Account())
	states.Resize(in.Rows)
	if len(owners) > 0 {
		if err := states.Add(&aggregate.Input{Arena: in.Arena, Rows: len(owners), Args: args, Groups: owners}); err != nil {
			return nil, err
		}
	}
	return states.Results(in.Arena, vector.Sequence(in.Arena, in.Rows))
}
