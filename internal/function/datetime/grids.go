package datetime

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// mostTimes bounds what one batch of grids may hold.
const mostTimes = 1 << 27

func grids() []function.Def {
	return []function.Def{
		{Names: "timeSeriesRange", Doc: "The times from a start to an end, so many seconds apart.", Arity: function.Arity{3, 3}, Bind: bindGrid},
		{Names: "timeSeriesFromGrid", Doc: "Pairs the times of timeSeriesRange with values, leaving out NULLs.", Arity: function.Arity{4, 4}, Bind: bindGridValues},
	}
}

func bindGrid(b *function.Binding) (*function.Impl, error) {
	for i := range 2 {
		b.Require(b.Type(i).IsDateTime() || b.Type(i).IsInteger())
	}
	b.Require(b.Type(2).IsInteger() || b.Type(2).Kind == types.KindDecimal && b.Type(2).Scale <= 9)
	scale, elem := max(b.Type(0).Scale, b.Type(1).Scale, b.Type(2).Scale), types.UInt32
	switch {
	case scale > 0 || b.Type(0).Kind == types.KindDateTime64 || b.Type(1).Kind == types.KindDateTime64:
		elem = types.DateTime64(min(scale, 9), "")
	case b.Type(0).IsDateTime() && b.Type(1).IsDateTime():
		elem = types.DateTime
	}
	var factors [3]int64
	for i := range factors {
		factors[i] = calendar.TicksPerSecond(min(scale-b.Type(i).Scale, 9))
		b.Require(b.Type(i).Width() <= 8)
	}
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		a, offsets := in.Arena, vector.Zeros[int](in.Arena, in.Rows+1)
		starts, ends, steps := cast.Int64s(a, in.Args[0]), cast.Int64s(a, in.Args[1]), cast.Int64s(a, in.Args[2])
		for row := range starts {
			starts[row], steps[row] = starts[row]*factors[0], steps[row]*factors[2]
			length := ends[row]*factors[1] - starts[row]
			if length < 0 || length > 0 && steps[row] <= 0 {
				return nil, errors.New("the end must not come before the start, and the step must be positive")
			}
			count := min(length/max(steps[row], 1), mostTimes) + 1
			if offsets[row+1] = offsets[row] + int(count); offsets[row+1] > mostTimes {
				return nil, errs.Limit("the arrays of one batch would hold more than %d times", mostTimes)
			}
		}
		times := vector.Alloc[int64](a, offsets[in.Rows])
		for i, row := range vector.Owners(a, offsets) {
			times[i] = starts[row] + int64(i-offsets[row])*steps[row]
		}
		return &vector.Array{Offsets: offsets, Elems: cast.FromInt64s(a, times, elem)}, nil
	}}, nil
}

func bindGridValues(b *function.Binding) (*function.Impl, error) {
	grid := b.Apply("timeSeriesRange", b.Terms()[:3]...).Impl()
	if grid.Type.Kind != types.KindArray || b.Type(3).Kind != types.KindArray {
		return nil, function.ErrTypes
	}
	return &function.Impl{Type: types.Array(types.Tuple(grid.Type.Elem(), b.Type(3).Elem().Bare())), Kernel: func(in *function.Input) (vector.Vector, error) {
		made, err := grid.Kernel(in)
		if err != nil {
			return nil, err
		}
		a, given := in.Arena, in.Array(3)
		times := vector.Unwrap(a, made).(*vector.Array)
		if !slices.Equal(times.Offsets, given.Offsets) {
			return nil, errors.New("there must be a value for each time")
		}
		values, nulls := vector.SplitNulls(a, given.Elems)
		offsets, kept := vector.Zeros[int](a, in.Rows+1), vector.Alloc[uint32](a, values.Len())[:0]
		for row := range in.Rows {
			for i := given.Offsets[row]; i < given.Offsets[row+1]; i++ {
				if nulls == nil || nulls[i] == 0 {
					kept = append(kept, uint32(i))
				}
			}
			offsets[row+1] = len(kept)
		}
		pairs := &vector.Tuple{Fields: []vector.Vector{times.Elems, values}, Rows: values.Len()}
		return &vector.Array{Offsets: offsets, Elems: pairs.Take(a, kept)}, nil
	}}, nil
}
