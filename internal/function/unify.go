package function

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// CommonOf is Common for arguments. Among signed integers, a UInt64 constant that fits
// Int64 counts as one, so that [-1, 10000000000] is an Array(Int64).
func (b *Binding) CommonOf(args ...Arg) *types.Type {
	list := typesOf(args)
	if slices.ContainsFunc(list, func(t *types.Type) bool { return t.Contains((*types.Type).IsSigned) }) {
		relaxed := slices.Clone(list)
		for i, arg := range args {
			if arg.Const != nil {
				relaxed[i] = preferSigned(arg.Type, arg.Const)
			}
		}
		if common, err := types.Common(list...); err == nil {
			return common
		} else if common, err := types.Common(relaxed...); err == nil {
			return common
		}
	}
	return b.Common(list...)
}

func preferSigned(t *types.Type, v vector.Vector) *types.Type {
	switch t.Kind {
	case types.KindUInt64:
		if !slices.ContainsFunc(vector.Values[uint64](nil, v), func(x uint64) bool { return x > math.MaxInt64 || x <= math.MaxUint32 }) {
			return types.Int64
		}
	case types.KindArray:
		return types.Array(preferSigned(t.Elem(), v.(*vector.Array).Elems))
	}
	return t
}

// Unify casts the arguments at the given positions to their common type, and returns it.
func (b *Binding) Unify(positions ...int) *types.Type {
	args := make([]Arg, len(positions))
	for i, position := range positions {
		args[i] = b.Args[position]
	}
	common := b.CommonOf(args...)
	for _, position := range positions {
		b.Cast(position, common)
	}
	return common
}

// Positions returns the numbers of every step-th argument from the first one given.
func (b *Binding) Positions(first, step int) (positions []int) {
	for i := first; i < len(b.Args); i += step {
		positions = append(positions, i)
	}
	return positions
}
