package datetime

import (
	"github.com/mergetree/mergetree/internal/calendar"
	"github.com/mergetree/mergetree/internal/cast"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
)

func differences() []function.Def {
	const flags = function.AnyCase | function.Total
	return []function.Def{
		{
			Names: "dateDiff date_diff timestampDiff timestamp_diff", Doc: "Counts the boundaries of a unit between two times.",
			Arity: function.Arity{3, 4}, Flags: flags, Bind: bindDifference(false),
		},
		{Names: "age", Doc: "Counts the whole units between two times.", Arity: function.Arity{3, 4}, Flags: flags, Bind: bindDifference(true)},
		{Names: "timeDiff", Doc: "Counts the seconds between two times.", Arity: function.Arity{2, 2}, Flags: flags, Bind: func(b *function.Binding) (*function.Impl, error) {
			return difference(b, 0, types.Second, false), nil
		}},
	}
}

func bindDifference(whole bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		unit, err := parseUnit(b.ConstString(0))
		return difference(b, 1, unit, whole), err
	}
}

// difference compares the argument at a position with the next one.
func difference(b *function.Binding, at int, unit types.Unit, whole bool) *function.Impl {
	splitStart, splitEnd := splitter(sourceOf(b, at, at+2), unit), splitter(sourceOf(b, at+1, at+2), unit)
	return &function.Impl{Type: types.Int64, Kernel: func(in *function.Input) (vector.Vector, error) {
		results := cast.Int64s(in.Arena, in.Args[at+1])
		for i, start := range cast.Int64s(in.Arena, in.Args[at]) {
			from, fromRest := splitStart(start)
			to, toRest := splitEnd(results[i])
			switch results[i] = to - from; {
			case whole && to > from && toRest < fromRest:
				results[i]--
			case whole && to < from && toRest > fromRest:
				results[i]++
			}
		}
		return vector.Of(results...), nil
	}}
}

// splitter returns the function that numbers the unit that a stored value is in. rest grows with the place inside it.
func splitter(s source, unit types.Unit) func(stored int64) (number, rest int64) {
	const nano = 1e9
	switch {
	case unit < types.Second:
		perSecond := calendar.TicksPerSecond(scaleOf(unit))
		return func(x int64) (int64, int64) {
			fraction, step := s.nanoseconds(x), nano/perSecond
			return s.seeOne(x, asInstant)*perSecond + fraction/step, fraction % step
		}
	case unit < types.Day:
		step, shift := secondsIn(unit), int64(0)
		if unit == types.Hour { // as in ClickHouse, even where the two times have different zones
			shift = s.zone.Offset(0)
		}
		return func(x int64) (int64, int64) {
			at := s.seeOne(x, asInstant) - shift
			return calendar.FloorDiv(at, step), calendar.FloorMod(at, step)*nano + s.nanoseconds(x)
		}
	case unit < types.Month:
		step := secondsIn(unit)
		return func(x int64) (int64, int64) {
			local := s.seeOne(x, asClock) + sinceMonday(0)*day
			return calendar.FloorDiv(local, step), calendar.FloorMod(local, step)*nano + s.nanoseconds(x)
		}
	}
	step := monthsIn(unit)
	return func(x int64) (int64, int64) {
		local := s.seeOne(x, asClock)
		year, month, date := calendar.Civil(calendar.FloorDiv(local, day))
		months := int64(year*12 + month - 1)
		return months / step, ((months%step*32+int64(date))*day+calendar.FloorMod(local, day))*nano + s.nanoseconds(x)
	}
}
