package datetime

import (
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

func weeks() []function.Def {
	return []function.Def{
		ofDay("toISOYear", "Returns the year that the ISO week belongs to.", types.UInt16, isoWeeks.year, nil),
		ofDay("toISOWeek", "Returns the ISO week.", types.UInt8, isoWeeks.number, isoWeeks.year),
		anyCase(withMode("toWeek week", "Returns the week, numbered as in MySQL.", func(mode int64) rule {
			w := weekMode(mode)
			return rule{result: types.UInt8, f: w.number, period: w.year}
		})),
		anyCase(withMode("toYearWeek yearweek", "Returns the year and week as one number.", func(mode int64) rule {
			w := weekMode(mode)
			w.fromZero = false
			return rule{result: types.UInt32, f: func(days int64) int64 { return w.year(days)*100 + w.number(days) }}
		})),
		anyCase(withMode("toDayOfWeek DAYOFWEEK", "Returns the day of the week; by default Monday is 1.", func(mode int64) rule {
			w, first := weekRule{sundayFirst: mode&2 != 0}, [...]int64{1, 0, 0, 1}[mode&3]
			return rule{result: types.UInt8, f: func(days int64) int64 { return days - w.start(days) + first }, period: w.start}
		})),
		withMode("toStartOfWeek", "Returns the week's first day; by default a Sunday.", func(mode int64) rule {
			return rule{result: types.Date, f: weekMode(mode).start}.within(0, calendar.MaxDate)
		}),
		withMode("toLastDayOfWeek", "Returns the week's last day; by default a Saturday.", func(mode int64) rule {
			w := weekMode(mode)
			return rule{result: types.Date, f: func(days int64) int64 { return w.start(days) + 6 }}.within(0, calendar.MaxDate)
		}),
	}
}

func weekMode(mode int64) weekRule {
	if mode == 8 || mode == 9 {
		return weekModes[mode]
	}
	return weekModes[mode&7]
}

// withMode returns a function of the day that takes a mode, and then a zone.
func withMode(names, doc string, makeRule func(mode int64) rule) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{1, 3}, Bind: func(b *function.Binding) (*function.Impl, error) {
		var mode int64
		if len(b.Args) > 1 {
			mode = b.ConstInt(1)
		}
		parsed, r := readString(b, 2), makeRule(mode)
		r.as = asDay
		impl := r.impl(timeArgOf(b, 0, 2))
		if parsed {
			impl.Monotonic = nil
		}
		return impl, nil
	}}
}
