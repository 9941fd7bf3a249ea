package datetime

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func intervals() []function.Def {
	return []function.Def{
		{
			Names: "toStartOfInterval date_bin time_bucket", Doc: "Rounds a time down to a multiple of an interval, perhaps from an origin.",
			Arity: function.Arity{2, 4}, Flags: function.AnyCase, Bind: bindStartOfInterval,
		},
		{
			Names: "dateTrunc DATE_TRUNC", Doc: "Rounds a time down to the named unit.",
			Arity: function.Arity{2, 3}, Flags: function.AnyCase, Bind: bindTruncate,
		},
	}
}

// floorInterval rounds down to a multiple of count units.
func floorInterval(b *function.Binding, s timeArg, unit types.Unit, count int64) rule {
	var f func(days int64) int64
	switch {
	case unit < types.Second:
		b.Require(s.Kind == types.KindDateTime64)
		return floorTicks(s, scaleOf(unit), count)
	case unit < types.Day:
		b.Require(s.IsDateTime())
		return floorClock(s, unit, count)
	case unit == types.Day:
		return floorDays(s, count, !s.isExtended())
	case unit == types.Week:
		const firstMonday = 4
		f = func(days int64) int64 { return firstMonday + floorTo(days-firstMonday, 7*count) }
	case unit == types.Year:
		f = func(days int64) int64 { return newYear(floorTo(yearOf(days), count)) }
	default:
		f = monthStart(count * monthsIn(unit))
	}
	r := rule{result: types.Date, as: asDay, f: f}
	if !s.isExtended() {
		return r.within(0, calendar.MaxDate)
	}
	return r
}

func bindStartOfInterval(b *function.Binding) (*function.Impl, error) {
	if b.Type(1).Kind != types.KindInterval || b.Args[1].Const == nil {
		return nil, errors.New("argument 2 must be a constant interval")
	}
	unit, count := b.Type(1).Unit, vector.At[int64](b.Args[1].Const, 0)
	if count <= 0 || count > math.MaxInt32 && unit > types.Second {
		return nil, errors.New("the interval must be positive, and below 2^31 units")
	}
	if len(b.Args) > 2 && !b.Type(2).IsString() {
		return fromOrigin(b, timeArgOf(b, 0, 3), unit, count)
	}
	b.Require(len(b.Args) < 4)
	s := timeArgOf(b, 0, 2)
	s.towardsZero = true
	return floorInterval(b, s, unit, count).impl(s), nil
}

// fromOrigin rounds down to the origin plus a multiple of count units.
func fromOrigin(b *function.Binding, s timeArg, unit types.Unit, count int64) (*function.Impl, error) {
	if b.Type(2).Kind != s.Kind || s.IsDate() && unit < types.Day || unit < types.Second && s.Kind != types.KindDateTime64 {
		return nil, function.ErrTypes
	}
	s = s.atScale(max(s.Scale, scaleOf(unit), b.Type(2).Scale))
	b.Cast(0, s.Type)
	b.Cast(2, s.Type)
	shift := shifter(s, unit)
	floor := func(x, origin int64) int64 {
		months := monthsOf(s.seeOne(x, asDay)) - monthsOf(s.seeOne(origin, asDay))
		steps := floorTo(months/monthsIn(unit), count)
		if shift(origin, steps) > x {
			steps -= count
		}
		return shift(origin, steps)
	}
	if unit < types.Month {
		step := multiply(count, s.ticksIn(unit))
		floor = func(x, origin int64) int64 { return origin + (x-origin)/step*step }
	}
	return &function.Impl{Type: s.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		values := cast.Int64s(in.Arena, in.Args[0])
		for i, origin := range cast.Int64s(in.Arena, in.Args[2]) {
			if origin > values[i] {
				return nil, errors.New("the origin comes after the time")
			}
			values[i] = floor(values[i], origin)
		}
		return cast.FromInt64s(in.Arena, values, s.Type), nil
	}}, nil
}

func bindTruncate(b *function.Binding) (*function.Impl, error) {
	name := b.ConstString(0)
	unit, ok := types.ParseUnit(name)
	if !ok {
		return nil, errUnit(name)
	}
	s := timeArgOf(b, 1, 2)
	s.towardsZero = true
	r := floorInterval(b, s, unit, 1)
	switch {
	case s.isExtended() && unit > types.Day:
		r.result = types.Date32
	case s.isExtended() && unit >= types.Second:
		r.result = types.DateTime64(0, s.zoneName)
	}
	impl := r.impl(s)
	kernel := impl.Kernel
	impl.Kernel = func(in *function.Input) (vector.Vector, error) {
		return kernel(&function.Input{Arena: in.Arena, Rows: in.Rows, Args: in.Args[1:]})
	}
	return impl, nil
}
