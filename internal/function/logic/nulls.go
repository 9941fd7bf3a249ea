package logic

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func bindNullTest(wanted bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		if !b.Type(0).HoldsNull() {
			return &function.Impl{Type: types.UInt8, Kernel: function.Fixed(vector.Of(numeric.Flag(!wanted)))}, nil
		}
		return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
			_, nulls := vector.SplitNulls(in.Arena, in.Args[0])
			if nulls == nil {
				nulls = function.Results[uint8](in)
				simd.Compare(nulls, vector.Unwrap(in.Arena, in.Args[0]).(*vector.Variant).Tags, simd.Equal, vector.NullTag)
			}
			if wanted {
				return vector.Of(nulls...), nil
			}
			present := function.Results[uint8](in)
			simd.Not(present, nulls)
			return vector.Of(present...), nil
		}}, nil
	}
}

func bindIsNullable(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: types.UInt8, Constant: true, Kernel: function.Fixed(vector.Of(numeric.Flag(b.Type(0).IsNullable())))}, nil
}

func bindIsZeroOrNull(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Bare().IsNumber() || b.Type(0).IsNull())
	return &function.Impl{Type: types.UInt8, Kernel: notTrue}, nil
}

func withoutNulls(t function.Term) function.Term {
	return t.Then(t.Type.Bare(), func(a *vector.Arena, v vector.Vector) vector.Vector {
		values, _ := vector.SplitNulls(a, v)
		return values
	})
}

func bindCoalesce(b *function.Binding) (*function.Impl, error) {
	terms := slices.DeleteFunc(b.Terms(), func(t function.Term) bool { return t.Type.IsNull() })
	if i := slices.IndexFunc(terms, func(t function.Term) bool { return !t.Type.HoldsNull() }); i >= 0 {
		terms = terms[:i+1]
	}
	switch len(terms) {
	case 0:
		return function.Literal(types.Null, vector.Default(types.Null)).Impl(), nil
	case 1:
		return terms[0].Impl(), nil
	}
	var branches []function.Term
	for _, term := range terms[:len(terms)-1] {
		branches = append(branches, b.Apply("isNotNull", term), withoutNulls(term))
	}
	return b.Apply("multiIf", append(branches, terms[len(terms)-1])...).Impl(), nil
}

func bindNullIf(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind != types.KindArray && b.Type(0).Kind != types.KindMap)
	null := function.Literal(types.Null, vector.Default(types.Null))
	return b.Apply("if", b.Apply("equals", b.Term(0), b.Term(1)), null, b.Term(0)).Impl(), nil
}

func bindAssumeNotNull(b *function.Binding) (*function.Impl, error) {
	b.Require(!b.Type(0).IsNull())
	return withoutNulls(b.Term(0)).Impl(), nil
}

func bindToNullable(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	impl := &function.Impl{Type: t, Kernel: function.First, Monotonic: function.Always(function.Increasing)}
	if !t.HoldsNull() && b.Require(t.CanBeNullable() || t.Kind == types.KindTuple) {
		impl.Type = types.Nullable(t)
		impl.Kernel = func(in *function.Input) (vector.Vector, error) {
			return &vector.Nullable{Nulls: vector.Zeros[uint8](in.Arena, in.Rows), Values: vector.Unwrap(in.Arena, in.Args[0])}, nil
		}
	}
	return impl, nil
}

func bindFirstNonDefault(b *function.Binding) (*function.Impl, error) {
	common, err := types.Common(b.Types()...)
	if err != nil {
		return nil, err
	}
	var branches []function.Term
	for _, term := range b.Terms() {
		t := term.Type
		isSet := term.Then(types.UInt8, func(a *vector.Arena, v vector.Vector) vector.Vector { return nonDefaults(a, t, v) })
		branches = append(branches, isSet, b.Convert(term, common))
	}
	return b.Convert(b.Apply("multiIf", append(branches, function.Literal(common, vector.Default(common)))...), common).Impl(), nil
}

// nonDefaults compares numbers by their bits, so -0.0 is no default.
func nonDefaults(a *vector.Arena, t *types.Type, v vector.Vector) vector.Vector {
	v = vector.Flatten(a, v)
	mask := vector.Zeros[uint8](a, v.Len())
	if numbers, ok := v.(vector.Raw); ok {
		width := numbers.Width()
		for i, b := range numbers.Data() {
			mask[i/width] |= min(b, 1)
		}
		return vector.Of(mask...)
	}
	zero := vector.Default(t)
	for i := range mask {
		if vector.Compare(v, i, zero, 0, vector.NullsHigh) != 0 {
			mask[i] = 1
		}
	}
	return vector.Of(mask...)
}
