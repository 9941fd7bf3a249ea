package datetime

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// civilParts holds a year, month, day, hour, minute and second.
type civilParts [6]int64

func changes() (defs []function.Def) {
	for position, part := range [...]string{"Year", "Month", "Day", "Hour", "Minute", "Second"} {
		defs = append(defs, function.Def{
			Names: "change" + part, Doc: "Replaces the " + strings.ToLower(part) + " of a date or a time.",
			Arity: function.Arity{2, 2}, Flags: function.Total, Bind: bindChange(position),
		})
	}
	return defs
}

func bindChange(position int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		s := timeArgOf(b, 0, 2)
		b.Require(b.Type(1).IsNumber())
		b.Cast(1, types.Int64)
		result := s.Type
		if s.IsDate() && position > 2 {
			result, _ = movement(s, types.Second)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			values := cast.Int64s(in.Arena, in.Args[0])
			for i, part := range function.Values[int64](in, 1) {
				m := momentOf(s, values[i])
				parts := civilParts{int64(m.year), int64(m.month), int64(m.day), m.seconds / hour, m.seconds / minute % 60, m.seconds % 60}
				parts[position] = part
				values[i] = parts.stored(result, s.zone, m.nanoseconds)
			}
			return cast.FromInt64s(in.Arena, values, result), nil
		}}, nil
	}
}

// stored returns the nearest value of a type, or its least if the parts make no sense.
func (p civilParts) stored(t *types.Type, zone *calendar.Zone, nanoseconds int64) int64 {
	days, ok := civilDay(float64(p[0]), float64(p[1]), float64(p[2]))
	seconds := zone.Instant(days*day + p[3]*hour + p[4]*minute + p[5])
	if !ok || min(p[3], p[4], p[5]) < 0 || p[3] > 23 || max(p[4], p[5]) > 59 {
		days, seconds, nanoseconds = yearZero, zone.StartOfDay(yearZero), 0
	}
	switch t.Kind {
	case types.KindDate:
		return min(max(days, 0), calendar.MaxDate)
	case types.KindDate32:
		return calendar.ClampDate32(days)
	case types.KindDateTime:
		return min(max(seconds, 0), calendar.MaxDateTime)
	default:
		return add(multiply(seconds, calendar.TicksPerSecond(t.Scale)), nanoseconds/calendar.TicksPerSecond(9-t.Scale))
	}
}
