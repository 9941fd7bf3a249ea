package condition

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A KeyZone says in which time zone the stored values of a key were computed.
type KeyZone uint8

const (
	// SessionZone is the query's own zone, or any for a key that depends on none.
	SessionZone KeyZone = iota
	// OtherZone is another zone, in which the key is bound.
	OtherZone
	// AnyZone is some zone. The key is bound in UTC.
	AnyZone
)

// greatestOffset is the most seconds by which a zone has been ahead of UTC or behind it.
const greatestOffset = 16 * 3600

// InAnyZone returns the key for an expression that is bound in UTC, but was computed in some zone.
func InAnyZone(e expr.Expr) Key {
	if !dependsOnZone(e) { // the zone went into a constant, for which we know no margin
		return Key{}
	}
	return Key{e, AnyZone}
}

// dependsOnZone reports whether one of e's calls may work in the zone that it is bound in.
func dependsOnZone(e expr.Expr) (depends bool) {
	expr.Walk(e, func(e expr.Expr) bool {
		if call, ok := e.(*expr.Call); ok && readsZone(call) {
			depends = true
		}
		return !depends
	})
	return depends
}

func isZoneless(t *types.Type) bool { return t.IsDateTime() && t.Zone == "" }

func readsZone(call *expr.Call) bool {
	name, result := call.Func.Name, call.Type().Bare()
	if len(call.Args) == 0 || namesZone(call) {
		return false
	}
	first := call.Args[0].Type().Bare()
	switch name {
	case "toUnixTimestamp", "toDateTime", "toDateTime32", "toDateTime64", "CAST", "_CAST", "toUInt32", "toUInt64", "toInt32", "toInt64":
		if (first.IsDateTime() || first.IsNumber()) && (result.IsDateTime() || result.IsNumber()) {
			return false // an instant stays the same instant
		}
	case "tuple", "toNullable", "assumeNotNull", "toStartOfSecond", "toStartOfMillisecond", "fromUnixTimestamp64Milli",
		"toUnixTimestamp64Milli", "toUnixTimestamp64Micro", "toUnixTimestamp64Nano", "intDiv", "modulo", "negate",
		"cityHash64", "sipHash64", "intHash32", "intHash64", "xxHash32", "xxHash64":
		return false
	}
	for _, arg := range call.Args {
		if arg.Type().Contains(isZoneless) {
			return true
		}
	}
	switch {
	case first.IsDateTime():
		return false
	case result.IsDate() && first.IsNumber():
		return first.Width() > 2 // a larger number may be a timestamp
	}
	return result.Contains(isZoneless) || name == "toUnixTimestamp" || name == "fromUnixTimestamp" || strings.HasPrefix(name, "toRelative")
}

// namesZone reports whether a call's last argument is the zone that it works in.
func namesZone(call *expr.Call) bool {
	last, ok := call.Args[len(call.Args)-1].(*expr.Const)
	if !ok || len(call.Args) < 2 || last.Type().Kind != types.KindString || !strings.HasPrefix(call.Func.Name, "to") {
		return false
	}
	name := string(vector.StringAt(last.Value, 0))
	_, err := calendar.LoadZone(name)
	return err == nil && name != ""
}

// imageInAnyZone is image for links that are bound in UTC, but were computed in an unknown zone.
func (c chain) imageInAnyZone(s Span) Span {
	for _, l := range c {
		if !readsZone(l.Call) {
			s = l.image(s)
			continue
		}
		from, to := l.inner.Type().Bare(), l.Type().Bare()
		before, after := margins(l.Func.Name)
		switch {
		case from.IsDateTime() || from.IsInteger() && to.IsDate():
			s = l.image(widened(s, from, before))
		case to.IsDateTime():
			s = l.image(s)
		default:
			return Everything(c[len(c)-1].Type())
		}
		if to.IsDateTime() {
			s = widened(s, to, after)
		}
	}
	return s
}

// margins returns the seconds by which to widen the instants that go into a function, and those
// that come out. Rounding down to a period gives an instant less than a period earlier in any zone.
func margins(function string) (before, after uint64) {
	switch function {
	case "toStartOfMinute":
		return 60, 0
	case "toStartOfFiveMinutes", "toStartOfTenMinutes", "toStartOfFifteenMinutes":
		return 900, 0
	case "toStartOfHour", "timeSlot":
		return 3600, 0
	}
	return greatestOffset, greatestOffset
}

// widened moves the ends of a span outwards by some seconds, or for a Date by some days.
func widened(s Span, t *types.Type, seconds uint64) Span {
	first, last, ok := words(t)
	if !ok {
		return Everything(t)
	}
	for range t.Scale {
		seconds *= 10
	}
	if word, ok := s.low.word(); ok {
		s.low = bound{value: valueOfWord(t, word-min(seconds, word-first))}
	}
	if word, ok := s.high.word(); ok {
		s.high = bound{value: valueOfWord(t, word+min(seconds, last-word))}
	}
	return s
}

func isDayOfInstant(e expr.Expr) bool {
	args := expr.CallOf(e, "toDate")
	return len(args) == 1 && !dependsOnZone(args[0])
}

// inAnyZone takes the cases of an instant's Date to its Date in another zone.
func (c cases) inAnyZone() cases {
	const days = 2*greatestOffset/calendar.SecondsPerDay + 1
	t := c.subject.Type().Bare()
	first, last := only(value{of: vector.Of[uint16](0)}), only(value{of: vector.Of[uint16](math.MaxUint16)})
	wide := c.mapped(c.subject, func(s Span) Span { return widened(s, t, days) })
	for outcome, spans := range wide.spans {
		for _, s := range spans { // a Date wraps around
			if s.overlaps(&last) {
				wide.spans[outcome] = append(wide.spans[outcome], widened(first, t, days))
			}
			if s.overlaps(&first) {
				wide.spans[outcome] = append(wide.spans[outcome], widened(last, t, days))
			}
		}
	}
	return wide
}
