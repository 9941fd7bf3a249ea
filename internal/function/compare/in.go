package compare

import (
	"errors"
	"sync"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/lookup"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// membership defines a form of IN. The set is a constant array of the left side's type.
func membership(names, doc string, negated bool, flags function.Flags) function.Def {
	bind := func(b *function.Binding) (*function.Impl, error) {
		if b.Args[1].Const == nil && !b.Args[1].Late || b.Type(1).Kind != types.KindArray {
			return nil, errors.New("the set must be a constant")
		}
		if !b.Type(1).Elem().Bare().Equal(b.Type(0).Bare()) {
			return nil, function.ErrTypes
		}
		t, set := b.Type(0), b.Args[1].Const
		table := sync.OnceValue(func() *lookup.Table {
			keys := set.(*vector.Array).Elems
			if flags&function.OwnNulls == 0 {
				return lookup.New(t, withoutNullFields(keys))
			}
			return lookup.New(t, keys)
		})
		impl := &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
			mask := table().Contains(in.Arena, in.Args[0])
			if negated {
				simd.Not(mask, mask)
			}
			return vector.Of(mask...), nil
		}}
		if t.Kind == types.KindVariant && flags&function.OwnNulls == 0 {
			return unknownWhere(b.Apply("isNull", b.Term(0)).Impl().Kernel, impl.Kernel), nil
		}
		return impl, nil
	}
	return function.Def{Names: names, Doc: doc, Arity: two, Flags: flags | function.Total, Bind: bind}
}

// unknownWhere returns a condition that is NULL where another holds.
func unknownWhere(isNull, condition function.Kernel) *function.Impl {
	return &function.Impl{Type: types.Nullable(types.UInt8), Kernel: func(in *function.Input) (vector.Vector, error) {
		nulls, err := isNull(in)
		if err != nil {
			return nil, err
		}
		values, err := condition(in)
		return &vector.Nullable{Nulls: vector.Mask(in.Arena, nulls), Values: values}, err
	}}
}

// withoutNullFields drops the tuples that hold a NULL, since they equal nothing.
func withoutNullFields(keys vector.Vector) vector.Vector {
	tuples, ok := keys.(*vector.Tuple)
	if !ok {
		return keys
	}
	whole := vector.Fill[uint8](nil, 1, tuples.Rows)
	for _, field := range tuples.Fields {
		if _, nulls := vector.SplitNulls(nil, field); nulls != nil {
			simd.AndNot(whole, whole, nulls)
		}
	}
	return tuples.Take(nil, vector.Select(nil, whole))
}
