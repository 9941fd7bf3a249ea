package datetime

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func starts() []function.Def {
	return []function.Def{
		toDay("toMonday", "Returns the Monday of the week.", isoWeeks.start),
		toDay("toStartOfMonth", "Returns the first day of the month.", monthStart(1)),
		toDay("toStartOfQuarter", "Returns the first day of the quarter.", monthStart(3)),
		toDay("toStartOfYear", "Returns the first day of the year.", monthStart(12)),
		anyCase(toDay("toLastDayOfMonth LAST_DAY", "Returns the last day of the month.", func(days int64) int64 {
			return firstOfMonth(monthsOf(days)+1) - 1
		})),
		toDay("toStartOfISOYear", "Returns the Monday of the first ISO week.", func(days int64) int64 {
			return isoWeeks.start(newYear(isoWeeks.year(min(days, calendar.MaxDate))) + 3)
		}),
		ruleDef("toStartOfDay", "Returns the first second of the day.", func(_ *function.Binding, s timeArg) rule {
			r := floorDays(s, 1, s.Kind != types.KindDateTime64)
			if s.Kind == types.KindDate32 {
				return r.within(0, calendar.MaxDateTime)
			}
			return r
		}),
		toClock("toStartOfHour", "Rounds a time down to the hour.", types.Hour, 1),
		toClock("toStartOfMinute", "Rounds a time down to the minute.", types.Minute, 1),
		toClock("toStartOfFiveMinutes toStartOfFiveMinute", "Rounds a time down to five minutes.", types.Minute, 5),
		toClock("toStartOfTenMinutes", "Rounds a time down to ten minutes.", types.Minute, 10),
		toClock("toStartOfFifteenMinutes", "Rounds a time down to the quarter of an hour.", types.Minute, 15),
		toClock("timeSlot", "Rounds a time down to the half hour.", types.Minute, 30),
		toScale("toStartOfSecond", "Rounds a DateTime64 down to the second.", 0),
		toScale("toStartOfMillisecond", "Rounds a DateTime64 down to the millisecond.", 3),
		toScale("toStartOfMicrosecond", "Rounds a DateTime64 down to the microsecond.", 6),
		toScale("toStartOfNanosecond", "Gives a DateTime64 nine digits after the point.", 9),
		ruleDef("toTimeWithFixedDate", "Returns the same time of day on 1970-01-02.", func(b *function.Binding, s timeArg) rule {
			b.Require(s.IsDateTime())
			return rule{
				result: types.DateTimeIn(s.zoneName), as: asClock,
				f:      func(local int64) int64 { return day + calendar.FloorMod(local, day) - s.zone.Offset(0) },
				period: func(local int64) int64 { return calendar.FloorDiv(local, day) },
			}
		}),
		{Names: "timeSlots", Doc: "Lists the half hours, or other slots, that a span of time touches.", Arity: function.Arity{2, 3}, Bind: bindTimeSlots},
	}
}

func toDay(names, doc string, f func(days int64) int64) function.Def {
	return ruleDef(names, doc, func(b *function.Binding, s timeArg) rule {
		b.Require(s.IsDateTime() || len(b.Args) == 1)
		return rule{result: types.Date, as: asDay, f: f}.within(0, calendar.MaxDate)
	})
}

func toClock(names, doc string, unit types.Unit, count int64) function.Def {
	return ruleDef(names, doc, func(b *function.Binding, s timeArg) rule {
		b.Require(s.IsDateTime())
		return floorClock(s, unit, count)
	})
}

func toScale(names, doc string, scale int) function.Def {
	return ruleDef(names, doc, func(b *function.Binding, s timeArg) rule {
		b.Require(s.Kind == types.KindDateTime64)
		kept := max(scale, s.Scale)
		return floorTicks(s, kept, calendar.TicksPerSecond(kept-scale))
	})
}

// monthStart returns the function that rounds down to a multiple of some months, counted from 1900.
func monthStart(months int64) func(days int64) int64 {
	const origin = 1900 * 12
	return func(days int64) int64 { return firstOfMonth(origin + floorTo(monthsOf(days)-origin, months)) }
}

// floorDays rounds down to a multiple of some days. If it saturates, the first result is the first day's start after 1970.
func floorDays(s timeArg, count int64, saturates bool) rule {
	earliest := int64(math.MinInt64)
	if saturates {
		if earliest = s.zone.StartOfDay(0); earliest < 0 {
			earliest = s.zone.StartOfDay(1)
		}
	}
	r := rule{result: types.DateTimeIn(s.zoneName), as: asDay, f: func(days int64) int64 {
		return max(s.zone.StartOfDay(floorTo(days, count)), earliest)
	}}
	if count == 1 {
		r.fast = func(offset int64) function.Kernel { return floorKernel(day, offset, earliest) }
	}
	return r
}

// floorClock rounds down to a multiple of hours, counted from midnight, or of minutes or seconds, counted from 1970 in UTC.
// In a zone with an odd offset, seconds that make no whole minutes are counted from midnight too.
func floorClock(s timeArg, unit types.Unit, count int64) rule {
	const quarterHour = 15 * minute // what today's offsets are multiples of
	step := count * secondsIn(unit)
	r := rule{result: types.DateTimeIn(s.zoneName), as: asInstant}
	switch {
	case step%minute != 0 && hasOddOffset(s.zone):
		r.f = func(at int64) int64 { return at - calendar.FloorMod(s.zone.Local(at), day)%step }
	case unit != types.Hour:
		r.f = func(at int64) int64 { return floorTo(at, step) }
		r.anyZone = step%minute == 0 || quarterHour%step == 0
		if 1 < step && step <= math.MaxInt32 {
			r.fast = func(int64) function.Kernel { return floorKernel(step, 0, 0) }
		}
	case count == 1:
		r.f = func(at int64) int64 { return at - calendar.FloorMod(s.zone.Local(at), hour) }
	default:
		r.as, r.f = asClock, func(local int64) int64 { return s.zone.Reached(local - calendar.FloorMod(local, day)%step) }
	}
	if unit == types.Hour && count == 1 {
		r.fast = func(offset int64) function.Kernel { return floorKernel(step, offset, 0) }
	}
	if s.Kind == types.KindDateTime {
		return r.within(0, math.MaxInt64)
	}
	return r
}

// floorTicks rounds a DateTime64 down to a multiple of step ticks of another scale.
func floorTicks(s timeArg, scale int, step int64) rule {
	up, down := calendar.TicksPerSecond(max(scale-s.Scale, 0)), calendar.TicksPerSecond(max(s.Scale-scale, 0))
	return rule{result: types.DateTime64(scale, s.zoneName), anyZone: true, f: func(ticks int64) int64 {
		return floorTo(max(multiply(calendar.FloorDiv(ticks, down), up), math.MinInt64+step), step)
	}}
}

func bindTimeSlots(b *function.Binding) (*function.Impl, error) {
	s, scale := timeArgOf(b, 0, len(b.Args)), 0
	for _, arg := range b.Args {
		scale = max(scale, arg.Type.Scale)
	}
	if !b.Require(s.IsDateTime() && scale <= 9) {
		return nil, function.ErrTypes
	}
	elem, span := s.Type, types.UInt32
	if s.Kind == types.KindDateTime64 {
		elem, span = types.DateTime64(scale, s.zoneName), types.Decimal(18, scale)
	}
	b.Cast(0, elem)
	for i := 1; i < len(b.Args); i++ {
		b.Require(b.Type(i).IsUnsigned() && s.Kind == types.KindDateTime || b.Type(i).Kind == span.Kind)
		b.Cast(i, span)
	}
	step := 30 * minute * calendar.TicksPerSecond(scale)
	if len(b.Args) == 3 && b.Require(b.Args[2].Const != nil && b.Type(2).Equal(span)) {
		step = cast.Int64s(nil, b.Args[2].Const)[0]
	}
	b.Require(step > 0)
	return &function.Impl{Type: types.Array(elem), Kernel: func(in *function.Input) (vector.Vector, error) {
		begins, lengths := cast.Int64s(in.Arena, in.Args[0]), cast.Int64s(in.Arena, in.Args[1])
		offsets := vector.Zeros[int](in.Arena, in.Rows+1)
		for i, begin := range begins {
			offsets[i+1] = offsets[i] + int(min(max(add(begin, lengths[i])/step-begin/step+1, 0), 1<<40))
		}
		slots := vector.Alloc[int64](in.Arena, offsets[in.Rows])
		for i, begin := range begins {
			for at := offsets[i]; at < offsets[i+1]; at++ {
				slots[at] = (begin/step + int64(at-offsets[i])) * step
			}
		}
		return &vector.Array{Offsets: offsets, Elems: cast.FromInt64s(in.Arena, slots, elem)}, nil
	}}, nil
}
