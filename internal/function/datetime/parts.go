package datetime

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

func same(x int64) int64 { return x }

// ofDay returns a function of the day alone.
func ofDay(names, doc string, result *types.Type, f, period func(days int64) int64) function.Def {
	return ruleDef(names, doc, func(*function.Binding, timeArg) rule { return rule{result: result, as: asDay, f: f, period: period} })
}

// hand returns the function of a clock's hand that goes round in count steps of some seconds.
func hand(names, doc string, step, count int64) function.Def {
	return ruleDef(names, doc, func(b *function.Binding, s timeArg) rule {
		b.Require(s.IsDateTime())
		return rule{
			result: types.UInt8, as: asClock,
			f:      func(local int64) int64 { return calendar.FloorMod(local, step*count) / step },
			period: func(local int64) int64 { return calendar.FloorDiv(local, step*count) },
			fast:   func(offset int64) function.Kernel { return handKernel(step, count, offset) },
		}
	})
}

func fraction(names, doc string, result *types.Type, scale int) function.Def {
	return ruleDef(names, doc, func(b *function.Binding, s timeArg) rule {
		b.Require(s.IsDateTime())
		f := func(ticks int64) int64 { return s.nanoseconds(ticks) / calendar.TicksPerSecond(9-scale) }
		return rule{result: result, anyZone: true, f: f, period: func(ticks int64) int64 { return calendar.FloorDiv(ticks, s.perSecond) }}
	})
}

func parts() []function.Def {
	defs := []function.Def{
		ofDay("toYYYYMM", "Returns the year and month as one number.", types.UInt32, func(days int64) int64 { return yyyymmdd(days) / 100 }, nil),
		ofDay("toYYYYMMDD", "Returns the date as one number.", types.UInt32, yyyymmdd, nil),
		ofDay("toDaysInMonth", "Returns the length of the month.", types.UInt8, func(days int64) int64 {
			return firstOfMonth(monthsOf(days)+1) - firstOfMonth(monthsOf(days))
		}, monthsOf),
		ruleDef("toYYYYMMDDhhmmss", "Returns the date and time as one number.", func(*function.Binding, timeArg) rule {
			return rule{result: types.UInt64, as: asClock, f: func(local int64) int64 {
				seconds := calendar.FloorMod(local, day)
				return yyyymmdd(calendar.FloorDiv(local, day))*1e6 + seconds/hour*1e4 + seconds/minute%60*100 + seconds%60
			}}
		}),
	}
	for _, def := range []function.Def{
		ofDay("toYear YEAR", "Returns the year.", types.UInt16, yearOf, nil),
		ofDay("toQuarter QUARTER", "Returns the quarter, from 1.", types.UInt8, quarterOf, yearOf),
		ofDay("toMonth MONTH", "Returns the month, from 1.", types.UInt8, monthOf, yearOf),
		ofDay("toDayOfYear DAYOFYEAR", "Returns the day of the year, from 1.", types.UInt16, dayOfYear, yearOf),
		ofDay("toDayOfMonth DAY DAYOFMONTH", "Returns the day of the month, from 1.", types.UInt8, dayOfMonth, monthsOf),
		ruleDef("toDaysSinceYearZero TO_DAYS", "Counts days from 1 January of year 0, in UTC.", daysSinceYearZero),
		hand("toHour HOUR", "Returns the hour.", hour, 24),
		hand("toMinute MINUTE", "Returns the minute.", minute, 60),
		hand("toSecond SECOND", "Returns the second.", 1, 60),
		fraction("toMillisecond MILLISECOND", "Returns the milliseconds past the second.", types.UInt16, 3),
		fraction("toMicrosecond MICROSECOND", "Returns the microseconds past the second.", types.UInt32, 6),
		fraction("toNanosecond NANOSECOND", "Returns the nanoseconds past the second.", types.UInt32, 9),
	} {
		defs = append(defs, anyCase(def))
	}
	return defs
}

// yearZero is the day of 0000-01-01.
const yearZero = calendar.MinDateTime64 / day

func daysSinceYearZero(_ *function.Binding, s timeArg) rule {
	if s.IsDate() {
		return rule{result: types.UInt32, f: func(days int64) int64 { return days - yearZero }}
	}
	return rule{result: types.UInt32, as: asInstant, f: func(at int64) int64 { return calendar.FloorDiv(at, day) - yearZero }}
}

// count returns a function that counts units from some fixed time.
func count(names, doc string, makeRule func(s timeArg) rule) function.Def {
	return ruleDef(names, doc, func(_ *function.Binding, s timeArg) rule {
		r := makeRule(s)
		if s.Kind == types.KindDate32 {
			return r.within(0, math.MaxInt64)
		}
		return r
	})
}

func counts() []function.Def {
	days := func(result *types.Type, f func(int64) int64) func(timeArg) rule {
		return func(timeArg) rule { return rule{result: result, as: asDay, f: f} }
	}
	narrow := func(f func(int64) int64) func(timeArg) rule {
		return func(timeArg) rule { return rule{result: types.UInt32, as: asDay, f: f, narrow: true} }
	}
	seconds := func(step int64) func(timeArg) rule {
		return func(s timeArg) rule {
			var shift int64
			if step == hour && hasOddOffset(s.zone) {
				shift = day - s.zone.Offset(0)
			}
			return rule{
				result: types.UInt32, as: asInstant, anyZone: s.IsDateTime() && step < hour,
				f: func(at int64) int64 { return calendar.FloorDiv(at+shift, step) },
			}
		}
	}
	return []function.Def{
		count("toRelativeYearNum", "Counts years from a fixed one.", days(types.UInt16, yearOf)),
		count("toRelativeQuarterNum", "Counts quarters from a fixed one.", days(types.UInt32, func(d int64) int64 { return monthsOf(d) / 3 })),
		count("toRelativeMonthNum", "Counts months from a fixed one.", days(types.UInt32, func(d int64) int64 { return monthsOf(d) + 1 })),
		count("toRelativeWeekNum", "Counts weeks from a fixed one.", narrow(func(d int64) int64 { return (isoWeeks.start(d) + 7) / 7 })),
		count("toRelativeDayNum", "Counts days from 1970.", narrow(same)),
		count("toRelativeHourNum", "Counts hours from a fixed one.", seconds(hour)),
		count("toRelativeMinuteNum", "Counts minutes from 1970.", seconds(minute)),
		count("toRelativeSecondNum", "Counts seconds from 1970.", seconds(1)),
		count("toYearNumSinceEpoch", "Counts years from 1970.", days(types.UInt16, func(d int64) int64 { return yearOf(d) - 1970 })),
		count("toMonthNumSinceEpoch", "Counts months from 1970.", narrow(func(d int64) int64 { return monthsOf(d) - 1970*12 })),
	}
}
