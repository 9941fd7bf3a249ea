package datetime

import (
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func zones() []function.Def {
	one, two := function.Arity{1, 1}, function.Arity{2, 2}
	return []function.Def{
		{Names: "toTimezone toTimeZone", Doc: "Shows the same instant in another zone.", Arity: two, Flags: function.Total, Bind: bindToZone},
		{Names: "timezone timeZone", Doc: "Returns the session's zone.", Bind: func(b *function.Binding) (*function.Impl, error) {
			return constant(types.String, vector.OfStrings(b.Settings.SessionZone.Use().Name())), nil
		}},
		{Names: "serverTimezone serverTimeZone", Doc: "Returns the zone of the server that wrote the data.", Bind: func(b *function.Binding) (*function.Impl, error) {
			return constant(types.String, vector.OfStrings(b.WriterZone().Use().Name())), nil
		}},
		{Names: "timezoneOf timeZoneOf", Doc: "Returns the zone of a time's type.", Arity: one, Flags: function.OwnNulls, Bind: func(b *function.Binding) (*function.Impl, error) {
			b.Require(b.Type(0).Bare().IsDateTime())
			return constant(types.String, vector.OfStrings(b.Zone(b.Type(0)).Name())), nil
		}},
		ruleDef("timezoneOffset timeZoneOffset", "Returns the seconds by which a time's zone is ahead of UTC.", func(b *function.Binding, s timeArg) rule {
			b.Require(s.IsDateTime())
			return rule{result: types.Int32, as: asInstant, f: s.zone.Offset}
		}),
		{
			Names: "toUTCTimestamp to_utc_timestamp", Doc: "Reads a time's clock in a zone, and returns what clocks in UTC showed then.",
			Arity: two, Flags: function.AnyCase, Bind: bindRezone(func(zone *calendar.Zone, at int64) int64 { return zone.Instant(at) }),
		},
		{
			Names: "fromUTCTimestamp from_utc_timestamp", Doc: "Is the inverse of toUTCTimestamp.",
			Arity: two, Flags: function.AnyCase, Bind: bindRezone((*calendar.Zone).Local),
		},
	}
}

func bindToZone(b *function.Binding) (*function.Impl, error) {
	s := timeArgOf(b, 0, 1)
	b.Require(s.IsDateTime())
	return &function.Impl{Type: s.atScale(0).Type, Kernel: function.First, Monotonic: function.Always(function.Increasing)}, nil
}

func bindRezone(move func(zone *calendar.Zone, seconds int64) int64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		s := timeArgOf(b, 0, 1)
		b.Require(s.IsDateTime() && s.Zone == "")
		r := rule{result: s.Type, f: func(ticks int64) int64 {
			seconds := s.seconds(ticks)
			return add(ticks, (move(s.zone, seconds)-seconds)*s.perSecond)
		}}
		if _, fixed := s.zone.Fixed(); !fixed {
			r.period = same
		}
		if s.Kind == types.KindDateTime {
			r = r.within(0, calendar.MaxDateTime)
		}
		return r.impl(s), nil
	}
}
