package datetime

import (
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A timeArg is an argument that is a date or a time, and the zone that it is seen in.
type timeArg struct {
	*types.Type
	zone      *calendar.Zone
	zoneName  string // for the type of a result; "" is the session's
	perSecond int64
	// towardsZero rounds fractions of a second before 1970 up, as toStartOfInterval does.
	towardsZero bool
}

// timeArgOf returns argument i, in the zone that argument zoneAt names if there is one.
func timeArgOf(b *function.Binding, i, zoneAt int) timeArg {
	t := b.Type(i)
	if !b.Require(t.IsDate() || t.IsDateTime()) {
		t = types.DateTime
	}
	s := timeArg{Type: t, perSecond: calendar.TicksPerSecond(t.Scale)}
	s.zoneName, s.zone = zoneOf(b, zoneAt, t.Zone)
	return s
}

// zoneOf returns the zone that argument i names, or the usual one if there is no such argument.
func zoneOf(b *function.Binding, i int, usual string) (name string, zone *calendar.Zone) {
	if name = usual; i < len(b.Args) {
		name = b.ConstString(i)
	}
	return name, b.Zone(types.DateTimeIn(name))
}

// zoneArg returns the name of a zone in argument i, or "" if there is no such argument.
func zoneArg(b *function.Binding, i int) (name string) {
	if i < len(b.Args) {
		name, _ = zoneOf(b, i, "")
	}
	return name
}

// readString has a first argument that is a string read as a time, and reports whether it is one.
func readString(b *function.Binding, zoneAt int) bool {
	if !b.Type(0).IsString() {
		return false
	}
	b.Cast(0, types.DateTime64(3, zoneArg(b, zoneAt)))
	return true
}

// isExtended reports whether the argument reaches before 1970.
func (s timeArg) isExtended() bool {
	return s.Kind == types.KindDate32 || s.Kind == types.KindDateTime64
}

// A view is a way to see a date or a time as a number.
type view uint8

const (
	asStored  view = iota
	asInstant      // seconds since 1970 in UTC; of a date, its start
	asClock        // seconds since 1970 on the wall clock
	asDay          // days since 1970 on the wall clock
)

// see replaces stored values with a view of them.
func (s timeArg) see(values []int64, as view) {
	switch {
	case as == asStored || as == asDay && s.IsDate():
		return
	case s.IsDate():
		for i, days := range values {
			if values[i] = days * day; as == asInstant {
				values[i] = s.zone.StartOfDay(days)
			}
		}
		return
	case s.Kind == types.KindDateTime64:
		for i, ticks := range values {
			values[i] = s.seconds(ticks)
		}
	}
	if as < asClock || len(values) == 0 {
		return
	}
	first, last := simd.MinMax(values)
	offset := s.zone.Offset(first)
	if first < last && !s.zone.IsSteady(first, last) {
		for i, instant := range values {
			values[i] = s.zone.Local(instant)
		}
		first, offset = first-day, 0
	}
	switch {
	case as == asDay && first+offset >= 0: // dividing without sign is cheaper
		for i, instant := range values {
			values[i] = int64(uint64(instant+offset) / day)
		}
	case as == asDay:
		for i, instant := range values {
			values[i] = calendar.FloorDiv(instant+offset, day)
		}
	case offset != 0:
		for i := range values {
			values[i] += offset
		}
	}
}

func (s timeArg) seeOne(value int64, as view) int64 {
	values := [1]int64{value}
	s.see(values[:], as)
	return values[0]
}

// seconds returns the instant of a time's ticks.
func (s timeArg) seconds(ticks int64) int64 {
	seconds := ticks / s.perSecond
	if seconds*s.perSecond > ticks && !s.towardsZero {
		seconds--
	}
	return min(max(seconds, calendar.MinDateTime64-day), calendar.MaxDateTime64+day)
}

func (s timeArg) nanoseconds(stored int64) int64 {
	return calendar.FloorMod(stored, s.perSecond) * calendar.TicksPerSecond(9-s.Scale)
}

// hasOddOffset reports whether a zone has been ahead of UTC by other than whole hours since 1970.
func hasOddOffset(zone *calendar.Zone) bool {
	past := func(at int64) int64 { return calendar.FloorMod(zone.Offset(at), hour) }
	return past(0) != 0 || !zone.NeverFalls(0, calendar.MaxDateTime, func(at int64) int64 { return -past(at) })
}
