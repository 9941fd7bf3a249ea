package container

import (
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func reshapingFunctions() []function.Def {
	return []function.Def{
		define("arraySlice", 2, 3, function.OwnNulls|total, bindSlice, "The elements from an offset, for a length; negative ones count from the end."),
		define("arrayReverse", 1, 1, total, reshape(func(p *picker, from, to int) {
			for at := to - 1; at >= from; at-- {
				p.add(at)
			}
		}), "An array backwards."),
		define("arrayPopFront", 1, 1, total, reshape(func(p *picker, from, to int) { p.addSpan(from+1, to) }), "An array without its first element."),
		define("arrayPopBack", 1, 1, total, reshape(func(p *picker, from, to int) { p.addSpan(from, to-1) }), "An array without its last element."),
		define("arrayRotateLeft", 2, 2, total, bindRotate(1), "An array rotated to the left."),
		define("arrayRotateRight", 2, 2, total, bindRotate(-1), "An array rotated to the right."),
		define("arrayShiftLeft", 2, 3, function.OwnNulls|total, bindShift(1), "An array shifted to the left, filled with a value or the default."),
		define("arrayShiftRight", 2, 3, function.OwnNulls|total, bindShift(-1), "An array shifted to the right, filled with a value or the default."),
		define("arrayShingles", 2, 2, 0, bindShingles, "All runs of so many consecutive elements."),
		define("arrayFlatten flatten", 1, 1, total, bindFlatten, "The innermost elements of nested arrays."),
		define("arrayEnumerate", 1, 1, total, bindEnumerate, "The positions of an array's elements."),
	}
}

func reshape(choose func(p *picker, from, to int)) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		return &function.Impl{Type: types.Array(elemOf(b, 0)), Kernel: func(in *function.Input) (vector.Vector, error) {
			arrays := listOf(in.Arena, in.Args[0])
			return pick(in.Arena, in.Rows, arrays.elems, func(p *picker, row int) {
				from, to := arrays.span(row)
				choose(p, from, to)
			}), nil
		}}, nil
	}
}

// endless is longer than any array, and safe to add to a position.
const endless = 1 << 40

// bound returns argument i, kept within ±endless, with another value where it is NULL or absent.
func bound(in *function.Input, i int, otherwise int) []int {
	bounds := vector.Fill(in.Arena, otherwise, in.Rows)
	if i < len(in.Args) {
		values, nulls := vector.SplitNulls(in.Arena, in.Args[i])
		for row, value := range numeric.As[int64](in.Arena, values) {
			if nulls == nil || nulls[row] == 0 {
				bounds[row] = int(max(-endless, min(value, endless)))
			}
		}
	}
	return bounds
}

func bindSlice(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).IsNull() {
		return b.Term(0).Impl(), nil
	}
	for _, t := range b.Types()[1:] {
		b.Require(t.Bare().IsInteger() || t.IsNull())
	}
	return &function.Impl{Type: types.Array(elemOf(b, 0)), Kernel: func(in *function.Input) (vector.Vector, error) {
		arrays, starts, lengths := listOf(in.Arena, in.Args[0]), bound(in, 1, 1), bound(in, 2, 2*endless)
		return pick(in.Arena, in.Rows, arrays.elems, func(p *picker, row int) {
			from, to := arrays.span(row)
			start, end := to+starts[row], to+lengths[row]
			if starts[row] > 0 {
				start = from + starts[row] - 1
			}
			if lengths[row] >= 0 {
				end = start + lengths[row]
			}
			p.addSpan(max(start, from), min(end, to))
		}), nil
	}}, nil
}

func bindRotate(direction int64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(1).IsInteger())
		return &function.Impl{Type: types.Array(elemOf(b, 0)), Kernel: func(in *function.Input) (vector.Vector, error) {
			arrays, steps := listOf(in.Arena, in.Args[0]), numeric.OperandOf[int64](in.Arena, in.Args[1])
			return pick(in.Arena, in.Rows, arrays.elems, func(p *picker, row int) {
				from, to := arrays.span(row)
				length := int64(max(to-from, 1))
				first := from + int((steps.At(row)%length*direction+length)%length)
				p.addSpan(first, to)
				p.addSpan(from, first)
			}), nil
		}}, nil
	}
}

func bindShift(direction int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		elem := elemOf(b, 0)
		if b.Require(b.Type(1).IsInteger()); len(b.Args) == 3 {
			b.Require(unifyWithElement(b, 2).Equal(elem))
		}
		return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
			steps := bound(in, 1, 0)
			return padded(in, elem, vector.Default(elem), func(row, length int) (int, int) { return direction * steps[row], length }), nil
		}}, nil
	}
}

func bindShingles(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(1).IsInteger())
	return &function.Impl{Type: types.Array(types.Array(elemOf(b, 0))), Kernel: func(in *function.Input) (vector.Vector, error) {
		arrays, lengths, offsets := listOf(in.Arena, in.Args[0]), bound(in, 1, 0), vector.Zeros[int](in.Arena, in.Rows+1)
		for row, length := range lengths {
			from, to := arrays.span(row)
			if length < 1 || length > to-from {
				return nil, errors.New("a shingle must have from one element to all of them")
			}
			offsets[row+1] = offsets[row] + to - from - length + 1
		}
		owners := vector.Owners(in.Arena, offsets)
		return &vector.Array{Offsets: offsets, Elems: pick(in.Arena, len(owners), arrays.elems, func(p *picker, shingle int) {
			row := int(owners[shingle])
			from, _ := arrays.span(row)
			from += shingle - offsets[row]
			p.addSpan(from, from+lengths[row])
		})}, nil
	}}, nil
}

func bindFlatten(b *function.Binding) (*function.Impl, error) {
	elem, depth := elemOf(b, 0), 0
	for ; elem.Kind == types.KindArray; depth++ {
		elem = elem.Elem()
	}
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		outer := in.Array(0)
		for range depth {
			inner, offsets := vector.Unwrap(in.Arena, outer.Elems).(*vector.Array), vector.Alloc[int](in.Arena, in.Rows+1)
			for row, offset := range outer.Offsets {
				offsets[row] = inner.Offsets[offset]
			}
			outer = &vector.Array{Offsets: offsets, Elems: inner.Elems}
		}
		return outer, nil
	}}, nil
}

func bindEnumerate(b *function.Binding) (*function.Impl, error) {
	elemOf(b, 0)
	return &function.Impl{Type: types.Array(types.UInt32), Kernel: func(in *function.Input) (vector.Vector, error) {
		offsets := in.Array(0).Offsets
		positions := vector.Owners(in.Arena, offsets)
		for at, row := range positions {
			positions[at] = uint32(at - offsets[row] + 1)
		}
		return &vector.Array{Offsets: offsets, Elems: vector.Of(positions...)}, nil
	}}, nil
}
