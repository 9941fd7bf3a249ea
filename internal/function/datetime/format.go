package datetime

import (
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func formatters() []function.Def {
	patterned, stamped := function.Arity{2, 3}, function.Arity{1, 3}
	return []function.Def{
		{Names: "formatDateTime DATE_FORMAT", Doc: "Spells a time by a pattern as in MySQL.", Arity: patterned, Flags: function.AnyCase, Bind: bindFormat(percentSyntax)},
		{Names: "formatDateTimeInJodaSyntax", Doc: "Spells a time by a pattern as in Joda.", Arity: patterned, Bind: bindFormat(jodaSyntax)},
		{
			Names: "fromUnixTimestamp FROM_UNIXTIME", Doc: "Makes a time of the seconds since 1970, and spells it if there is a pattern.",
			Arity: stamped, Flags: function.AnyCase, Bind: bindFromUnix(percentSyntax),
		},
		{Names: "fromUnixTimestampInJodaSyntax", Doc: "Is fromUnixTimestamp with a pattern as in Joda.", Arity: stamped, Bind: bindFromUnix(jodaSyntax)},
		{Names: "dateName", Doc: "Spells the named part of a time.", Arity: patterned, Flags: function.AnyCase, Bind: bindDateName},
		{Names: "monthName", Doc: "Returns the month's English name.", Arity: function.Arity{1, 1}, Flags: function.AnyCase, Bind: func(b *function.Binding) (*function.Impl, error) {
			return spelling(timeArgOf(b, 0, 1), 0, percentPieces['M']), nil
		}},
	}
}

func bindFormat(read syntax) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Args[1].Const == nil {
			return b.PerString(1, vector.OfStrings(""))
		}
		if len(b.Args) == 3 && b.Args[2].Const == nil {
			return b.PerString(2, vector.OfStrings("UTC"))
		}
		s := timeArgOf(b, 0, 2)
		pieces, err := read(b.ConstString(1))
		b.Require(s.IsDateTime() || !slices.ContainsFunc(pieces, func(p piece) bool { return p.field == fieldOffset }))
		return spelling(s, 0, pieces...), err
	}
}

func bindFromUnix(read syntax) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		t := b.Type(0)
		if len(b.Args) == 1 {
			b.Require(t.IsInteger())
			return converted(b, types.DateTime, types.DateTime, t.IsNative()), nil
		}
		if t.IsInteger() && !slices.ContainsFunc(b.Args[1:], func(arg function.Arg) bool { return arg.Const == nil }) {
			b.Cast(0, types.DateTime64(0, ""))
		}
		return bindFormat(read)(b)
	}
}

func bindDateName(b *function.Binding) (*function.Impl, error) {
	name := strings.ToLower(b.ConstString(0))
	f, ok := map[string]field{
		"year": fieldYear, "quarter": fieldQuarter, "month": fieldMonthName, "week": fieldISOWeek, "dayofyear": fieldDayOfYear,
		"day": fieldDay, "weekday": fieldWeekdayName, "hour": fieldHour, "minute": fieldMinute, "second": fieldSecond,
	}[name]
	if !ok {
		return nil, errUnit(name)
	}
	s, p := timeArgOf(b, 1, 2), piece{field: f, width: 4}
	if p.isNumber() {
		p.width = 1
		b.Require(s.IsDateTime() || f < fieldHour)
	}
	return spelling(s, 1, p), nil
}

// A moment is a time as a zone's clocks and calendars show it.
type moment struct {
	days, seconds, nanoseconds, offset int64
	year, month, day                   int
	zone                               *calendar.Zone
}

func momentOf(s timeArg, stored int64) moment {
	local := s.seeOne(stored, asClock)
	m := onClock(s.zone, local)
	if m.nanoseconds = s.nanoseconds(stored); s.IsDateTime() {
		m.offset = local - s.seconds(stored)
	}
	return m
}

// onClock returns a moment without its fraction and offset.
func onClock(zone *calendar.Zone, local int64) moment {
	local = min(max(local, calendar.MinDateTime64), calendar.MaxDateTime64)
	m := moment{zone: zone, days: calendar.FloorDiv(local, day), seconds: calendar.FloorMod(local, day)}
	m.year, m.month, m.day = calendar.Civil(m.days)
	return m
}

func (m *moment) addTo(results *vector.Strings, pieces []piece) {
	for i := range pieces {
		results.Data = m.appendPiece(results.Data, &pieces[i])
	}
	results.EndRow()
}

func (m *moment) appendPiece(dst []byte, p *piece) []byte {
	switch p.field {
	case fieldLiteral:
		return append(dst, p.text...)
	case fieldEra:
		if p.width > 3 {
			return append(dst, "Anno Domini"...)
		}
		return append(dst, "AD"...)
	case fieldMonthName:
		return appendName(dst, time.Month(m.month).String(), p)
	case fieldWeekdayName:
		return appendName(dst, time.Weekday(m.number(fieldWeekdayZero)).String(), p)
	case fieldHalf:
		return append(dst, "AP"[m.seconds/(12*hour)], 'M')
	case fieldZone:
		return append(dst, m.zone.Name()...)
	case fieldOffset:
		sign, size := byte('+'), m.offset
		if size < 0 {
			sign, size = '-', -size
		}
		return text.AppendPadded(append(dst, sign), size/hour*100+size/minute%60, 4)
	case fieldFraction:
		digits := min(p.width, 9)
		dst = text.AppendPadded(dst, m.nanoseconds/calendar.TicksPerSecond(9-digits), digits)
		return append(dst, strings.Repeat("0", p.width-digits)...)
	}
	return text.AppendPadded(dst, max(m.number(p.field), 0), p.width)
}

func appendName(dst []byte, name string, p *piece) []byte {
	if p.width < 4 {
		name = name[:3]
	}
	return append(dst, name...)
}

func (m *moment) number(f field) int64 {
	switch hours := m.seconds / hour; f {
	case fieldCentury:
		return int64(m.year / 100)
	case fieldYear:
		return int64(m.year)
	case fieldShortYear:
		return int64(m.year % 100)
	case fieldISOYear:
		return isoWeeks.year(m.days)
	case fieldShortISOYear:
		return isoWeeks.year(m.days) % 100
	case fieldQuarter:
		return int64(m.month+2) / 3
	case fieldMonth:
		return int64(m.month)
	case fieldISOWeek:
		return isoWeeks.number(m.days)
	case fieldDayOfYear:
		return dayOfYear(m.days)
	case fieldDay:
		return int64(m.day)
	case fieldWeekday:
		return sinceMonday(m.days) + 1
	case fieldWeekdayZero:
		return sinceMonday(m.days + 1)
	case fieldHour:
		return hours
	case fieldHourOne:
		return (hours+23)%24 + 1
	case fieldHalfHour:
		return hours % 12
	case fieldHalfHourOne:
		return (hours+11)%12 + 1
	case fieldMinute:
		return m.seconds / minute % 60
	default:
		return m.seconds % 60
	}
}
