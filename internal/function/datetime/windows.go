package datetime

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// A bound says what a function of time windows returns.
type bound int

const (
	windowStart bound = iota
	windowEnd
	bothBounds
)

func windows() []function.Def {
	return []function.Def{
		{Names: "tumble", Doc: "The start and end of the interval that holds a time.", Arity: function.Arity{2, 3}, Bind: bindWindow(1, bothBounds)},
		{Names: "tumbleStart", Doc: "The start of a tumble.", Arity: function.Arity{1, 3}, Bind: bindWindow(1, windowStart)},
		{Names: "tumbleEnd", Doc: "The end of a tumble.", Arity: function.Arity{1, 3}, Bind: bindWindow(1, windowEnd)},
		{Names: "hop", Doc: "The earliest of overlapping windows, which end a step apart, that holds a time.", Arity: function.Arity{3, 4}, Bind: bindWindow(2, bothBounds)},
		{Names: "hopStart", Doc: "The start of a hop.", Arity: function.Arity{1, 4}, Bind: bindWindow(2, windowStart)},
		{Names: "hopEnd", Doc: "The end of a hop.", Arity: function.Arity{1, 4}, Bind: bindWindow(2, windowEnd)},
	}
}

// bindWindow binds a time and its intervals: the step, and then the width, unless that is the same.
func bindWindow(intervals int, wanted bound) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if len(b.Args) == 1 {
			return boundOfWindow(b, wanted)
		}
		if len(b.Args) <= intervals || b.Type(0).Kind != types.KindDateTime || b.Type(1).Kind != types.KindInterval || !b.Type(1).Equal(b.Type(intervals)) {
			return nil, function.ErrTypes
		}
		if b.Args[1].Const == nil || b.Args[intervals].Const == nil {
			return nil, errors.New("the interval must be a constant")
		}
		unit, step, width := b.Type(1).Unit, vector.At[int64](b.Args[1].Const, 0), vector.At[int64](b.Args[intervals].Const, 0)
		if unit < types.Second || step <= 0 || step > width || width > math.MaxInt32 {
			return nil, errors.New("the interval must be of whole seconds, positive and below 2^31 units, and a step no longer than its window")
		}
		s := timeArgOf(b, 0, intervals+1)
		floor := floorInterval(b, s, unit, step)
		result, stored := floor.result, floor.impl(s)
		move := func(x, count int64) int64 { return x + count*s.ticksIn(unit) } // a day is 24 hours, also when clocks change
		if unit > types.Day {
			move = shifter(timeArg{Type: types.Date, zone: s.zone, perSecond: 1}, unit)
		}
		boundAt := func(a *vector.Arena, floors vector.Vector, count int64) vector.Vector {
			values := cast.Int64s(a, floors)
			for i, x := range values {
				values[i] = move(x, count)
			}
			return cast.FromInt64s(a, values, result)
		}
		if wanted == windowStart && step == width {
			return stored, nil
		}
		impl := &function.Impl{Type: result, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
			floors, err := stored.Kernel(in)
			if err != nil {
				return nil, err
			}
			bounds := []vector.Vector{boundAt(in.Arena, floors, step-width), boundAt(in.Arena, floors, step)}
			if wanted == bothBounds {
				return &vector.Tuple{Fields: bounds, Rows: in.Rows}, nil
			}
			return bounds[wanted], nil
		}}
		if wanted == bothBounds {
			impl.Type = types.Tuple(result, result)
		}
		return impl, nil
	}
}

// boundOfWindow takes a window that is already made: a pair of bounds, or the number of one.
func boundOfWindow(b *function.Binding, wanted bound) (*function.Impl, error) {
	switch t := b.Type(0); {
	case t.Kind == types.KindUInt32:
		return b.Convert(b.Term(0), types.DateTime).Impl(), nil
	case t.Kind == types.KindTuple && len(t.Elems) == 2 && t.Elems[wanted].Kind == types.KindDateTime:
		return b.Term(0).Fields()[wanted].Impl(), nil
	}
	return nil, function.ErrTypes
}
