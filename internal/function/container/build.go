package container

import (
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func buildingFunctions() []function.Def {
	defs := []function.Def{
		define("array", 0, many, asGiven|total, bindArray, "The array of the arguments."),
		define("range", 1, 3, 0, bindRange, "The integers from a start up to an end, in steps."),
		define("arrayWithConstant", 2, 2, function.OwnNulls, bindWithConstant, "An array of so many copies of a value."),
		define("arrayConcat", 1, many, total, bindConcat, "The arrays joined."),
		define("arrayPushBack", 2, 2, function.OwnNulls|total, bindPush(false), "An array with a value at its end."),
		define("arrayPushFront", 2, 2, function.OwnNulls|total, bindPush(true), "An array with a value at its start."),
		define("arrayResize", 2, 3, function.OwnNulls, bindResize, "An array cut or padded to a length; at its start if that is negative."),
		define("emptyArrayToSingle", 1, 1, total, bindEmptyToSingle, "An array, or one default value if it is empty."),
		define("arrayZip", 0, many, 0, bindZip, "The tuples of the elements of equally long arrays."),
		define("arrayZipUnaligned", 0, many, total, bindZipUnaligned, "The tuples of the elements of arrays, padded with NULL."),
	}
	for _, t := range []*types.Type{
		types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.Int8, types.Int16, types.Int32, types.Int64,
		types.Float32, types.Float64, types.Date, types.DateTime, types.String,
	} {
		defs = append(defs, define("emptyArray"+t.String(), 0, 0, total, func(*function.Binding) (*function.Impl, error) { return emptyArray(t), nil },
			"An empty array of that type."))
	}
	return defs
}

func emptyArray(elem *types.Type) *function.Impl {
	return function.Literal(types.Array(elem), vector.ArrayOf(vector.New(elem))).Impl()
}

func bindArray(b *function.Binding) (*function.Impl, error) {
	if len(b.Args) == 0 {
		return emptyArray(types.Nothing), nil
	}
	elem := b.Unify(b.Positions(0, 1)...)
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		return &vector.Array{Offsets: strides(in.Arena, in.Rows, len(in.Args)), Elems: interleave(in.Arena, elem, in.Args)}, nil
	}}, nil
}

// interleave returns row 0 of each column, then row 1 of each, and so on.
func interleave(a *vector.Arena, t *types.Type, columns []vector.Vector) vector.Vector {
	all := a.New(t)
	for _, column := range columns {
		all.Append(column)
	}
	rows, positions := columns[0].Len(), vector.Alloc[uint32](a, all.Len())[:0]
	for row := range rows {
		for column := range columns {
			positions = append(positions, uint32(column*rows+row))
		}
	}
	return all.Take(a, positions)
}

func bindRange(b *function.Binding) (*function.Impl, error) {
	for _, arg := range b.Args {
		b.Require(arg.Type.IsInteger() && arg.Type.Width() <= 8)
	}
	elem := b.CommonOf(b.Args...)
	if !elem.IsInteger() {
		return nil, function.ErrTypes
	}
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		bounds := []vector.Vector{vector.Repeat(vector.Of[uint64](0), in.Rows), in.Args[0], vector.Repeat(vector.Of[uint64](1), in.Rows)}
		if len(in.Args) > 1 {
			copy(bounds, in.Args)
		} else if elem.IsSigned() && slices.Min(numeric.As[int64](in.Arena, in.Args[0])) < 0 {
			return nil, errors.New("the end of a range from 0 must not be negative")
		}
		if elem.IsSigned() {
			return ranges[int64](in, elem, bounds)
		}
		return ranges[uint64](in, elem, bounds)
	}}, nil
}

func ranges[T int64 | uint64](in *function.Input, elem *types.Type, bounds []vector.Vector) (vector.Vector, error) {
	a := in.Arena
	starts, ends, steps := numeric.As[T](a, bounds[0]), numeric.As[T](a, bounds[1]), numeric.As[T](a, bounds[2])
	offsets := vector.Zeros[int](a, in.Rows+1)
	for row, start := range starts {
		var length uint64
		switch end, step := ends[row], steps[row]; {
		case step == 0 && start != end:
			return nil, errors.New("the step of a range must not be 0")
		case step > 0 && start < end:
			length = uint64(end-start-1)/uint64(step) + 1
		case step < 0 && start > end:
			length = uint64(start-end-1)/uint64(-step) + 1
		}
		if length > uint64(mostElements-offsets[row]) {
			return nil, errTooMany()
		}
		offsets[row+1] = offsets[row] + int(length)
	}
	values := vector.Alloc[T](a, offsets[in.Rows])
	for row, next := range starts {
		for at := offsets[row]; at < offsets[row+1]; at++ {
			values[at], next = next, next+steps[row]
		}
	}
	return &vector.Array{Offsets: offsets, Elems: numeric.Store(a, elem, vector.Of(values...))}, nil
}

// checkLengths fails if arrays of the given lengths, of either sign, would be too large.
func checkLengths(lengths []int64) error {
	sum := 0.0
	for _, length := range lengths {
		sum += math.Abs(float64(length))
	}
	if sum > mostElements {
		return errTooMany()
	}
	return nil
}

func bindWithConstant(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).IsNative())
	return &function.Impl{Type: types.Array(b.Type(1)), Kernel: func(in *function.Input) (vector.Vector, error) {
		lengths := numeric.As[int64](in.Arena, in.Args[0])
		if slices.Min(lengths) < 0 {
			return nil, errors.New("the length of an array must not be negative")
		} else if err := checkLengths(lengths); err != nil {
			return nil, err
		}
		return pick(in.Arena, in.Rows, in.Args[1], func(p *picker, row int) {
			for range lengths[row] {
				p.add(row)
			}
		}), nil
	}}, nil
}

func concatenate(in *function.Input, elem *types.Type, lists []list) vector.Vector {
	return pick(in.Arena, in.Rows, pool(in.Arena, elem, lists), func(p *picker, row int) {
		for i := range lists {
			p.addSpan(lists[i].span(row))
		}
	})
}

func concatenation(t *types.Type) *function.Impl {
	elem := t.Elem()
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) { return concatenate(in, elem, listsOf(in)), nil }}
}

func bindConcat(b *function.Binding) (*function.Impl, error) {
	return concatenation(types.Array(unifyArrays(b))), nil
}

// unifyWithElement casts the array that is argument 0, and the value that is argument i, to one element type.
func unifyWithElement(b *function.Binding, i int) *types.Type {
	elem := commonOf(b, elemOf(b, 0), b.Type(i))
	b.Cast(0, types.Array(elem))
	b.Cast(i, elem)
	return elem
}

func bindPush(front bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		elem := unifyWithElement(b, 1)
		return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
			lists := []list{listOf(in.Arena, in.Args[0]), singletons(in.Arena, in.Args[1])}
			if front {
				slices.Reverse(lists)
			}
			return concatenate(in, elem, lists), nil
		}}, nil
	}
}

func bindResize(b *function.Binding) (*function.Impl, error) {
	elem := elemOf(b, 0)
	if b.Require(b.Type(1).IsInteger()); len(b.Args) == 3 {
		elem = unifyWithElement(b, 2)
	}
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		lengths := numeric.As[int64](in.Arena, in.Args[1])
		if err := checkLengths(lengths); err != nil {
			return nil, err
		}
		return padded(in, elem, missingElement(elem), func(row, length int) (int, int) {
			wanted := int(lengths[row])
			if wanted < 0 {
				return length + wanted, -wanted
			}
			return 0, wanted
		}), nil
	}}, nil
}

// padded returns a window on each array of argument 0. Beyond its ends lies argument 2, or else filler.
func padded(in *function.Input, elem *types.Type, filler vector.Vector, window func(row, length int) (start, size int)) vector.Vector {
	var padding vector.Vector = vector.Repeat(filler, in.Rows)
	if len(in.Args) == 3 {
		padding = in.Args[2]
	}
	lists := []list{listOf(in.Arena, in.Args[0]), singletons(in.Arena, padding)}
	return pick(in.Arena, in.Rows, pool(in.Arena, elem, lists), func(p *picker, row int) {
		from, to := lists[0].span(row)
		pad, _ := lists[1].span(row)
		start, size := window(row, to-from)
		for at := from + start; at < from+start+size; at++ {
			if from <= at && at < to {
				p.add(at)
			} else {
				p.add(pad)
			}
		}
	})
}

func bindEmptyToSingle(b *function.Binding) (*function.Impl, error) {
	length := b.Apply("greatest", b.Apply("length", b.Term(0)), function.Literal(types.UInt64, vector.Of[uint64](1)))
	return b.Apply("arrayResize", b.Term(0), length).Impl(), nil
}

func bindZip(b *function.Binding) (*function.Impl, error) {
	fields := elemsOf(b)
	if len(fields) == 0 {
		return emptyArray(types.Tuple()), nil
	}
	return &function.Impl{Type: types.Array(types.Tuple(fields...)), Kernel: zip}, nil
}

func zip(in *function.Input) (vector.Vector, error) {
	offsets, elems, err := aligned(in.Arena, in.Args)
	if err != nil {
		return nil, err
	}
	return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: elems, Rows: offsets[in.Rows]}}, nil
}

func bindZipUnaligned(b *function.Binding) (*function.Impl, error) {
	arrays, longest := b.Terms(), function.Literal(types.UInt64, vector.Of[uint64](0))
	for _, array := range arrays {
		longest = b.Apply("greatest", longest, b.Apply("length", array))
	}
	for i, array := range arrays {
		arrays[i] = b.Apply("arrayResize", b.Convert(array, types.Array(elemOf(b, i).OrNull())), longest)
	}
	return b.Apply("arrayZip", arrays...).Impl(), nil
}
