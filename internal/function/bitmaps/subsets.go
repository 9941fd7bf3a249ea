package bitmaps

import (
	"errors"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitmap"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func subsetDefs() []function.Def {
	return []function.Def{
		define("bitmapSubsetLimit", "The so many least values from a start on.", 1, 2, toBitmap, leastFrom),
		define("subBitmap", "So many values after skipping some.", 1, 2, toBitmap, func(r row) answer {
			rest := r.x[min(r.numbers[0], uint64(len(r.x))):]
			return answer{set: rest[:min(r.numbers[1], uint64(len(rest)))]}
		}),
		{Names: "bitmapTransform", Doc: "Replaces the values of one array with those of another, in turn.", Arity: function.Arity{3, 3}, Bind: bindTransform},
	}
}

// leastFrom keeps the values in the order that they had.
func leastFrom(r row) answer {
	set, limit := r.x.Where(func(value uint64) bool { return value >= r.numbers[0] }), r.numbers[1]
	if limit >= uint64(len(set)) {
		return answer{set: set}
	}
	end := slices.Sorted(slices.Values(set))[limit]
	return answer{set: set.Where(func(value uint64) bool { return value < end })}
}

func bindTransform(b *function.Binding) (*function.Impl, error) {
	value := bitmap.ValueOf(b.Type(0))
	if value == nil {
		return nil, function.ErrTypes
	}
	for i := 1; i < 3; i++ {
		if t := b.Type(i); b.Require(t.Kind == types.KindArray && (bitmap.Holds(t.Elem()) || t.Elem().Kind == types.KindNothing)) {
			b.Cast(i, types.Array(types.Integer(false, value.Width())))
		}
	}
	return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) {
		from, to := in.Array(1), in.Array(2)
		if !slices.Equal(from.Offsets, to.Offsets) {
			return nil, errors.New("the arrays must have the same length")
		}
		olds, news := numeric.As[uint64](in.Arena, from.Elems), numeric.As[uint64](in.Arena, to.Elems)
		return textual.TryBuild(in, 0, func(dst []byte, row int) ([]byte, error) {
			set, err := read(in.Args[0], row, value)
			members := make(map[uint64]bool, len(set))
			for _, member := range set {
				members[member] = true
			}
			for i := from.Offsets[row]; i < from.Offsets[row+1]; i++ {
				if members[olds[i]] {
					delete(members, olds[i])
					members[news[i]] = true
				}
			}
			return bitmap.Set(slices.Sorted(maps.Keys(members))).Append(dst, value), err
		})
	}}, nil
}
