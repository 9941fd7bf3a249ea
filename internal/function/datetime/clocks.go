package datetime

import (
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func clocks() []function.Def {
	const flags = function.AnyCase | function.Total
	upToOne, upToTwo := function.Arity{0, 1}, function.Arity{0, 2}
	return []function.Def{
		{Names: "now current_timestamp localtimestamp", Doc: "Returns the time at which the query began.", Arity: upToOne, Flags: flags, Bind: bindNow(dateTimeAt)},
		{Names: "now64", Doc: "Is now, with digits after the point.", Arity: upToTwo, Flags: flags, Bind: bindNow(dateTime64At)},
		{Names: "UTCTimestamp UTC_timestamp", Doc: "Is now, in UTC.", Flags: flags, Bind: bindNow(func(*function.Binding, int) *types.Type {
			return types.DateTimeIn("UTC")
		})},
		{Names: "nowInBlock", Doc: "Returns the time at which it is evaluated.", Arity: upToOne, Flags: function.Total | function.Volatile, Bind: bindClock(dateTimeAt)},
		{Names: "nowInBlock64", Doc: "Is nowInBlock, with digits after the point.", Arity: upToTwo, Flags: function.Total | function.Volatile, Bind: bindClock(dateTime64At)},
		{Names: "today curdate current_date", Doc: "Returns the day on which the query began.", Flags: flags, Bind: bindDay(0)},
		{Names: "localtime", Doc: "Returns the time of day at which the query began.", Flags: flags, Bind: func(b *function.Binding) (*function.Impl, error) {
			return b.Convert(b.Apply("now"), types.Time).Impl(), nil
		}},
		{Names: "yesterday", Doc: "Returns the day before today.", Flags: function.Total, Bind: bindDay(-1)},
	}
}

// A typeReader makes a type of the optional arguments from i on.
type typeReader func(b *function.Binding, i int) *types.Type

func dateTimeAt(b *function.Binding, i int) *types.Type {
	b.Require(len(b.Args) <= i+1)
	return types.DateTimeIn(zoneArg(b, i))
}

func dateTime64At(b *function.Binding, i int) *types.Type {
	scale := int64(3)
	if i < len(b.Args) {
		scale = b.ConstInt(i)
	}
	if !b.Require(0 <= scale && scale <= 9) {
		scale = 0
	}
	return types.DateTime64(int(scale), zoneArg(b, i+1))
}

func constant(t *types.Type, value vector.Vector) *function.Impl {
	return &function.Impl{Type: t, Kernel: function.Fixed(value), Constant: true, Total: true}
}

func valueOf(moment time.Time, t *types.Type) vector.Vector {
	ticks := moment.Unix()*calendar.TicksPerSecond(t.Scale) + int64(moment.Nanosecond())/calendar.TicksPerSecond(9-t.Scale)
	return cast.FromInt64s(nil, []int64{ticks}, t)
}

func bindNow(typeAt typeReader) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		t := typeAt(b, 0)
		return constant(t, valueOf(b.Now, t)), nil
	}
}

func bindClock(typeAt typeReader) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		t := typeAt(b, 0)
		return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
			return vector.Repeat(valueOf(time.Now(), t), in.Rows), nil
		}}, nil
	}
}

func bindDay(shift int64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		return constant(types.Date, vector.Of(uint16(b.Settings.SessionZone.Use().Day(b.Now.Unix())+shift))), nil
	}
}
