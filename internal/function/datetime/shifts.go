package datetime

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func shifts() []function.Def {
	defs := []function.Def{
		{Names: "addDate", Doc: "Adds an interval.", Arity: function.Arity{2, 2}, Flags: function.AnyCase, Bind: bindShiftByInterval(1)},
		{Names: "subDate", Doc: "Subtracts an interval.", Arity: function.Arity{2, 2}, Flags: function.AnyCase, Bind: bindShiftByInterval(-1)},
	}
	for unit := types.Nanosecond; unit <= types.Year; unit++ {
		units := unit.String() + "s"
		defs = append(defs,
			function.Def{Names: "add" + units, Doc: "Adds " + strings.ToLower(units) + ".", Arity: function.Arity{2, 3}, Bind: bindShift(unit, 1)},
			function.Def{Names: "subtract" + units, Doc: "Subtracts " + strings.ToLower(units) + ".", Arity: function.Arity{2, 3}, Bind: bindShift(unit, -1)},
		)
	}
	return defs
}

func bindShiftByInterval(sign int64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Type(1).Kind != types.KindInterval {
			return nil, function.ErrTypes
		}
		unit := b.Type(1).Unit
		b.Cast(1, types.Int64)
		return bindShift(unit, sign)(b)
	}
}

// atScale returns the argument as the type that a result has in its zone, with at least some digits after the point.
func (s timeArg) atScale(scale int) timeArg {
	switch {
	case s.IsDate():
	case s.IsTime():
		if scale > s.Scale {
			s.Type = types.Time64(scale)
		}
	case scale > 0 || s.Kind == types.KindDateTime64:
		s.Type = types.DateTime64(max(scale, s.Scale), s.zoneName)
	default:
		s.Type = types.DateTimeIn(s.zoneName)
	}
	s.perSecond = calendar.TicksPerSecond(s.Scale)
	return s
}

// ticksIn returns the stored length of a unit up to Week, which must not be finer than the argument.
func (s timeArg) ticksIn(unit types.Unit) int64 {
	switch {
	case s.IsDate():
		return secondsIn(unit) / day
	case unit < types.Second:
		return calendar.TicksPerSecond(s.Scale - scaleOf(unit))
	default:
		return secondsIn(unit) * s.perSecond
	}
}

// countsIn reports whether the argument is counted in a unit without a zone: a date in days or more, a time in less.
func (s timeArg) countsIn(unit types.Unit) bool { return s.IsDate() == (unit >= types.Day) }

// shifter returns the function that adds units to a stored value. Days and longer units keep the time of day.
func shifter(s timeArg, unit types.Unit) func(x, count int64) int64 {
	if _, fixed := s.zone.Fixed(); unit < types.Day || unit < types.Month && (fixed || s.IsDate()) {
		step := s.ticksIn(unit)
		return func(x, count int64) int64 { return add(x, multiply(count, step)) }
	}
	const farthest = 1 << 31 // keeps the arithmetic from overflowing
	moveDay := func(days, count int64) int64 { return days + count*secondsIn(unit)/day }
	if unit >= types.Month {
		moveDay = func(days, count int64) int64 { return addMonths(days, count*monthsIn(unit)) }
	}
	saturates := unit >= types.Month && !s.isExtended()
	return func(x, count int64) int64 {
		if count = min(max(count, -farthest), farthest); s.IsDate() {
			x = moveDay(x, count)
		} else {
			local := s.zone.Local(s.seconds(x))
			local = moveDay(calendar.FloorDiv(local, day), count)*day + calendar.FloorMod(local, day)
			x = add(multiply(s.zone.Instant(local), s.perSecond), calendar.FloorMod(x, s.perSecond))
		}
		if saturates {
			return max(x, 0)
		}
		return x
	}
}

func bindShift(unit types.Unit, sign int64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(1).IsNative() && (len(b.Args) == 2 || !b.Type(0).IsDate()))
		b.Cast(1, types.Int64)
		parsed := readString(b, 2)
		s := timeArg{Type: b.Type(0), zone: calendar.UTC}
		if !s.IsTime() || unit >= types.Day {
			s = timeArgOf(b, 0, 2)
		}
		if s.IsDate() && unit < types.Second {
			return nil, function.ErrTypes
		}
		if s = s.atScale(scaleOf(unit)); s.Scale > b.Type(0).Scale {
			b.Cast(0, s.Type)
		}
		result, move := movement(s, unit)
		if count := b.Args[1].Const; count != nil && b.Type(1).Kind == types.KindInt64 {
			impl := constantShift(s, result, unit, move, sign*vector.At[int64](count, 0))
			if parsed {
				impl.Monotonic = nil
			}
			return impl, nil
		}
		return &function.Impl{Type: result, Total: true, AnyZone: s.countsIn(unit), Kernel: func(in *function.Input) (vector.Vector, error) {
			values := cast.Int64s(in.Arena, in.Args[0])
			for i, count := range function.Values[int64](in, 1) {
				values[i] = move(values[i], sign*count)
			}
			return cast.FromInt64s(in.Arena, values, result), nil
		}}, nil
	}
}

// movement is shifter, except that a unit shorter than a day makes a time of a date.
func movement(s timeArg, unit types.Unit) (result *types.Type, move func(x, count int64) int64) {
	if !s.IsDate() || unit >= types.Day {
		return s.Type, shifter(s, unit)
	}
	moment := timeArg{Type: types.DateTime, zone: s.zone, perSecond: 1}
	if s.isExtended() {
		moment = moment.atScale(3)
	}
	shift := shifter(moment, unit)
	return moment.Type, func(days, count int64) int64 { return shift(s.zone.StartOfDay(days)*moment.perSecond, count) }
}

func constantShift(s timeArg, result *types.Type, unit types.Unit, move func(x, count int64) int64, count int64) *function.Impl {
	r := rule{result: result, anyZone: s.countsIn(unit), f: func(x int64) int64 { return move(x, count) }}
	_, fixed := s.zone.Fixed()
	switch {
	case unit < types.Day, unit < types.Month && (fixed || s.IsDate()):
	case s.IsDate(): // years stop at their ends while months go on
		r.period = func(days int64) int64 {
			year := calendar.FloorDiv(add(monthsOf(days), multiply(count, monthsIn(unit))), 12)
			return year - min(max(year, 0), 9999)
		}
	default: // several days of a month may land on one, and clocks skip
		r.period = same
		if s.Kind == types.KindDateTime && result.Kind == types.KindDateTime {
			r.fast = func(offset int64) function.Kernel { return shiftByDay(r.f, offset) }
		}
	}
	return r.impl(s)
}

// shiftByDay works out once for each local day how far its times move.
func shiftByDay(move func(int64) int64, offset int64) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		instants, results := function.Values[uint32](in, 0), function.Results[uint32](in)
		least, greatest := simd.MinMax(instants)
		first, last := int64(least), int64(greatest)
		origin := first - calendar.FloorMod(first+offset, day)
		days := int((last-origin)/day) + 1
		distances, uniform := vector.Alloc[uint32](in.Arena, days), days <= len(instants)/4
		for i := 0; i < days && uniform; i++ {
			start, end := max(origin+int64(i)*day, first), min(origin+int64(i+1)*day-1, last)
			distance := move(start) - start
			distances[i], uniform = uint32(distance), move(end)-end == distance // unless clocks change where the day lands
		}
		for i, instant := range instants {
			if uniform {
				results[i] = instant + distances[uint64(int64(instant)-origin)/day]
			} else {
				results[i] = uint32(move(int64(instant)))
			}
		}
		return vector.Of(results...), nil
	}
}
