package datetime

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func timestamps() []function.Def {
	defs := []function.Def{
		{Names: "toUnixTimestamp", Doc: "Returns the seconds since 1970.", Arity: function.Arity{1, 2}, Flags: function.OwnVariants, Bind: bindUnixTimestamp},
	}
	for i, unit := range [...]string{"Second", "Milli", "Micro", "Nano"} {
		units := strings.ToLower(strings.TrimSuffix(unit, "Second")) + "seconds since 1970"
		defs = append(defs,
			function.Def{Names: "toUnixTimestamp64" + unit, Doc: "Returns the " + units + ".", Arity: function.Arity{1, 1}, Bind: bindToTicks(3 * i)},
			function.Def{Names: "fromUnixTimestamp64" + unit, Doc: "Makes a time of the " + units + ".", Arity: function.Arity{1, 2}, Bind: bindFromTicks(3 * i)},
		)
	}
	return defs
}

// converted returns the function that is its first argument, converted to one type and then seen as another.
func converted(b *function.Binding, to, result *types.Type, keepsOrder bool) *function.Impl {
	b.Cast(0, to)
	impl := &function.Impl{Type: result, Kernel: function.First, Total: true}
	if keepsOrder {
		impl.Monotonic = function.Always(function.Increasing)
	}
	return impl
}

func bindUnixTimestamp(b *function.Binding) (*function.Impl, error) {
	switch t := b.Type(0); {
	case t.IsDate():
		return rule{result: types.UInt32, as: asInstant, f: same}.impl(timeArgOf(b, 0, 1)), nil
	case t.IsString() || t.IsVariant():
		return converted(b, dateTimeAt(b, 1), types.UInt32, false), nil
	default:
		return converted(b, types.UInt32, types.UInt32, t.IsDateTime()), nil
	}
}

func bindToTicks(scale int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		s := timeArgOf(b, 0, 1)
		b.Require(s.Kind == types.KindDateTime64)
		up, down := calendar.TicksPerSecond(max(scale-s.Scale, 0)), calendar.TicksPerSecond(max(s.Scale-scale, 0))
		if up > 1 {
			impl := converted(b, types.DateTime64(scale, ""), types.Int64, true)
			impl.AnyZone = true
			return impl, nil
		}
		return rule{result: types.Int64, anyZone: true, f: func(ticks int64) int64 { return ticks / down }}.impl(s), nil
	}
}

func bindFromTicks(scale int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		t := b.Type(0)
		b.Require(t.IsInteger() && t.IsNative())
		return converted(b, types.Int64, types.DateTime64(scale, zoneArg(b, 1)), t.Kind != types.KindUInt64), nil
	}
}

func sqlTimestamp() function.Def {
	const scale = 6
	bind := func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsString() && b.Type(len(b.Args)-1).IsString())
		moment := b.Convert(b.Term(0), types.DateTime64(scale, ""))
		if len(b.Args) == 2 {
			clock := b.Convert(b.Term(1), types.Time64(scale))
			moment = b.Apply("addMicroseconds", moment, clock.Then(types.Int64, func(_ *vector.Arena, v vector.Vector) vector.Vector { return v }))
		}
		return moment.Impl(), nil
	}
	return function.Def{
		Names: "timestamp", Doc: "Reads a DateTime64(6), and adds a time of day to it if one is given.",
		Arity: function.Arity{1, 2}, Flags: function.AnyCase, Bind: bind,
	}
}
