package dictget

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// A walk appends some relatives of a key.
type walk func(h *dictionary.Hierarchy, list []uint64, key uint64) []uint64

// bindWalk returns a function that gives the relatives of its second argument, and then makes its
// result of them. Without finish, the result is their array.
func bindWalk(b *function.Binding, relatives walk, t *types.Type, finish func(*function.Input, *vector.Array) vector.Vector) (*function.Impl, error) {
	d, err := named(b, false)
	if err != nil {
		return nil, err
	}
	if d.Parent == 0 {
		return nil, fmt.Errorf("%s has no HIERARCHICAL attribute", d.Name)
	}
	if parent := d.Columns[d.Parent].Type.Bare(); parent != types.UInt64 || d.Layout != dictionary.Hashed || !slices.Equal(d.KeyTypes(), []*types.Type{parent}) {
		return nil, errs.Unsupported("the hierarchy of %s, whose key and parent are not both UInt64", d.Name)
	}
	b.Require(b.Type(1).IsInteger())
	b.Cast(1, types.UInt64)
	return &function.Impl{Type: t, Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (vector.Vector, error) {
		keys, hierarchy := function.Values[uint64](in, 1), data.Hierarchy(in.Arena)
		all, offsets := in.Arena.New(types.UInt64), vector.Zeros[int](in.Arena, in.Rows+1)
		var own []uint64
		for i, key := range keys {
			own = relatives(hierarchy, own[:0], key)
			all.Append(vector.Of(own...))
			offsets[i+1] = all.Len()
		}
		lists := &vector.Array{Offsets: offsets, Elems: all}
		if finish == nil {
			return lists, nil
		}
		return finish(in, lists), nil
	})}, nil
}

var ancestors walk = (*dictionary.Hierarchy).AppendAncestors

func bindHierarchy(b *function.Binding) (*function.Impl, error) {
	return bindWalk(b, ancestors, types.Array(types.UInt64), nil)
}

func bindRoot(b *function.Binding) (*function.Impl, error) {
	return bindWalk(b, ancestors, types.UInt64, func(in *function.Input, lists *vector.Array) vector.Vector {
		all, roots := vector.Values[uint64](in.Arena, lists.Elems), vector.Zeros[uint64](in.Arena, in.Rows)
		for i := range roots {
			if end := lists.Offsets[i+1]; end > lists.Offsets[i] {
				roots[i] = all[end-1]
			}
		}
		return vector.Of(roots...)
	})
}

func bindIsIn(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(2).IsInteger())
	b.Cast(2, types.UInt64)
	return bindWalk(b, ancestors, types.UInt8, func(in *function.Input, lists *vector.Array) vector.Vector {
		all, found := vector.Values[uint64](in.Arena, lists.Elems), vector.Zeros[uint8](in.Arena, in.Rows)
		for i, ancestor := range function.Values[uint64](in, 2) {
			if slices.Contains(all[lists.Offsets[i]:lists.Offsets[i+1]], ancestor) {
				found[i] = 1
			}
		}
		return vector.Of(found...)
	})
}

func bindChildren(b *function.Binding) (*function.Impl, error) { return bindLevel(b, 1) }

func bindDescendants(b *function.Binding) (*function.Impl, error) {
	if len(b.Args) == 2 {
		return bindLevel(b, 0)
	}
	level := b.ConstInt(2)
	if level < 0 {
		return nil, errors.New("the level must not be negative")
	}
	return bindLevel(b, uint64(level))
}

func bindLevel(b *function.Binding, level uint64) (*function.Impl, error) {
	descendants := func(h *dictionary.Hierarchy, list []uint64, key uint64) []uint64 {
		return h.AppendDescendants(list, key, level)
	}
	return bindWalk(b, descendants, types.Array(types.UInt64), nil)
}
