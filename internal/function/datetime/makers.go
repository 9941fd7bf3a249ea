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

func makers() []function.Def {
	one := function.Arity{1, 1}
	return []function.Def{
		{Names: "makeDate", Doc: "Makes a Date of a year and a month and day, or a day of the year.", Arity: function.Arity{2, 3}, Flags: function.AnyCase, Bind: bindMakeDate(types.Date, false)},
		{Names: "makeDate32", Doc: "Is makeDate for Date32.", Arity: function.Arity{2, 3}, Bind: bindMakeDate(types.Date32, false)},
		{Names: "YYYYMMDDToDate", Doc: "Is the inverse of toYYYYMMDD.", Arity: one, Bind: bindMakeDate(types.Date, true)},
		{Names: "YYYYMMDDToDate32", Doc: "Is YYYYMMDDToDate for Date32.", Arity: one, Bind: bindMakeDate(types.Date32, true)},
		{Names: "makeDateTime", Doc: "Makes a DateTime of its six parts.", Arity: function.Arity{6, 7}, Bind: bindMakeTime(6, dateTimeAt)},
		{Names: "makeDateTime64", Doc: "Makes a DateTime64 of six parts and its ticks.", Arity: function.Arity{6, 9}, Bind: bindMakeTime(7, dateTime64At)},
		{Names: "YYYYMMDDhhmmssToDateTime", Doc: "Is the inverse of toYYYYMMDDhhmmss.", Arity: function.Arity{1, 2}, Bind: bindMakeTime(1, dateTimeAt)},
		{Names: "YYYYMMDDhhmmssToDateTime64", Doc: "Is YYYYMMDDhhmmssToDateTime with a fraction.", Arity: function.Arity{1, 3}, Bind: bindMakeTime(1, dateTime64At)},
		{Names: "fromDaysSinceYearZero FROM_DAYS", Doc: "Is the inverse of toDaysSinceYearZero.", Arity: one, Flags: function.AnyCase, Bind: bindFromDays(types.Date)},
		{Names: "fromDaysSinceYearZero32", Doc: "Is fromDaysSinceYearZero for Date32.", Arity: one, Bind: bindFromDays(types.Date32)},
	}
}

// ofNumbers returns the function that makes each row's stored value of its first count arguments.
func ofNumbers(b *function.Binding, count int, result *types.Type, f func(numbers []float64) int64) *function.Impl {
	for i := range count {
		b.Require(b.Type(i).IsNumber())
		b.Cast(i, types.Float64)
	}
	return &function.Impl{Type: result, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		columns, numbers, results := make([][]float64, count), make([]float64, count), function.Results[int64](in)
		for i := range columns {
			columns[i] = function.Values[float64](in, i)
		}
		for row := range results {
			for i, column := range columns {
				numbers[i] = column[row]
			}
			results[row] = f(numbers)
		}
		return cast.FromInt64s(in.Arena, results, result), nil
	}}
}

// unpack splits a number into one of many digits and then some of two.
func unpack(packed float64, fields []float64) []float64 {
	packed = math.Floor(packed)
	for i := len(fields) - 1; i > 0; i-- {
		fields[i], packed = math.Mod(packed, 100), math.Floor(packed/100)
	}
	fields[0] = packed
	return fields
}

func inRange(x, least, most float64) bool { return least <= x && x < most+1 }

// civilDay lets a day run past the end of a short month.
func civilDay(year, month, date float64) (days int64, ok bool) {
	if !inRange(year, 0, 9999) || !inRange(month, 1, 12) || !inRange(date, 1, 31) {
		return 0, false
	}
	return calendar.Days(int(year), int(month), int(date)), true
}

func bindMakeDate(result *types.Type, packed bool) binder {
	least, most := int64(0), int64(calendar.MaxDate)
	if result.Kind == types.KindDate32 {
		least, most = calendar.MinDate32, calendar.MaxDate32
	}
	return func(b *function.Binding) (*function.Impl, error) {
		return ofNumbers(b, len(b.Args), result, func(numbers []float64) int64 {
			var days int64
			var ok bool
			if packed {
				numbers = unpack(numbers[0], make([]float64, 3))
			}
			if len(numbers) == 3 {
				days, ok = civilDay(numbers[0], numbers[1], numbers[2])
			} else if days, ok = civilDay(numbers[0], 1, 1); ok {
				days, ok = days+int64(numbers[1])-1, inRange(numbers[1], 1, 365)
			}
			if !ok || days < least || days > most {
				return 0
			}
			return days
		}), nil
	}
}

func bindMakeTime(count int, typeAt typeReader) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		result := typeAt(b, count)
		zone, perSecond := b.Zone(result), calendar.TicksPerSecond(result.Scale)
		return ofNumbers(b, min(count, len(b.Args)), result, func(numbers []float64) int64 {
			var ticks float64
			if len(numbers) == 7 {
				ticks = numbers[6]
			} else if count == 1 {
				ticks = math.Round((numbers[0] - math.Floor(numbers[0])) * float64(perSecond))
				numbers = unpack(numbers[0], make([]float64, 6))
			}
			seconds, ok := instantOf(zone, numbers)
			if result.Kind == types.KindDateTime {
				return min(max(seconds, 0), calendar.MaxDateTime)
			}
			if !ok || !(ticks > 0) {
				ticks = 0
			}
			return add(multiply(seconds, perSecond), int64(min(ticks, float64(perSecond-1))))
		}), nil
	}
}

// instantOf returns the instant of six parts, or the nearest one of the years 1900 to 2299.
func instantOf(zone *calendar.Zone, numbers []float64) (instant int64, ok bool) {
	days, ok := civilDay(numbers[0], numbers[1], numbers[2])
	var seconds int64
	for _, part := range numbers[3:6] {
		ok, seconds = ok && inRange(part, 0, 99), seconds*60+int64(part)
	}
	switch {
	case !ok || days < calendar.MinDate32:
		return zone.StartOfDay(calendar.MinDate32), false
	case days > calendar.MaxDate32:
		return zone.StartOfDay(calendar.MaxDate32+1) - 1, true
	}
	return zone.Instant(days*day + seconds), true
}

func bindFromDays(result *types.Type) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsInteger())
		b.Cast(0, types.Int64)
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			values := cast.Int64s(in.Arena, in.Args[0])
			for i, days := range values {
				if values[i] = days + yearZero; days < 0 {
					return nil, errors.New("a count of days is negative")
				}
			}
			return cast.FromInt64s(in.Arena, values, result), nil
		}}, nil
	}
}
