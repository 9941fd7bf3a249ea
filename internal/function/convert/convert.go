// Package convert holds the functions that change or tell a value's type.
package convert

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// Family returns the functions of this package.
func Family() function.Family {
	return function.Family{
		Name: "Type conversion",
		Defs: slices.Concat(casts(), constructors(), reinterpretations(), inspectors()),
	}
}

// asWritten hands a function its arguments' types as they are.
const asWritten = function.OwnNulls | function.OwnLowCardinality

// A conversion is what one call does to its first argument.
type conversion struct {
	from, to *types.Type
	zone     *calendar.Zone // for types that name none
	output   *settings.Output
}

func newConversion(b *function.Binding, to *types.Type) conversion {
	return conversion{b.Type(0), to, b.Settings.SessionZone, &b.Settings.Output}
}

func (c conversion) impl(mode cast.Mode) (*function.Impl, error) {
	convert, err := cast.NewWith(c.from, c.to, mode, text.Options{Zone: c.zone, Output: c.output})
	if err != nil {
		return nil, err
	}
	impl := &function.Impl{Type: c.to, Kernel: func(in *function.Input) (vector.Vector, error) { return convert(in.Arena, in.Args[0]) }}
	if c.to.Bare().IsString() {
		impl.Kernel = func(in *function.Input) (vector.Vector, error) {
			v, err := registry.FillDefaults(in.Arena, c.from, in.Args[0])
			if err != nil {
				return nil, err
			}
			return convert(in.Arena, v)
		}
	}
	if mode >= cast.AccurateOrNull {
		impl.Type, impl.Total = types.Nullable(c.to.Bare()), true
	}
	if mode != cast.Plain {
		return impl, nil
	}
	impl.Total = !cast.CanFail(c.from, c.to)
	if keeps := cast.OrderOf(c.from, c.to, c.zone); keeps != nil {
		impl.Monotonic = func(low, high vector.Vector) function.Direction {
			if keeps(low, high) {
				return function.Increasing
			}
			return function.NotMonotonic
		}
	}
	return impl, nil
}

// orDefault gives argument position, or the type's default if there is none, for what does not convert.
func (c conversion) orDefault(b *function.Binding, mode cast.Mode, position int) (*function.Impl, error) {
	impl, err := c.impl(mode)
	if err != nil {
		return nil, err
	}
	given, usual := position < len(b.Args), defaultOf(c.to)
	if given && c.to.IsDateTime() && b.Type(position).Kind == c.to.Kind && b.Type(position).Scale == c.to.Scale { // the zones may differ
		b.Cast(position, c.to)
	}
	if given && !b.Require(b.Type(position).Equal(c.to)) {
		return nil, nil
	}
	orNull := impl.Kernel
	impl.Type = c.to
	impl.Kernel = func(in *function.Input) (vector.Vector, error) {
		converted, err := orNull(in)
		if err != nil {
			return nil, err
		}
		values, nulls := vector.SplitNulls(in.Arena, converted)
		if c.to.IsNullable() {
			values = converted
		}
		if !slices.Contains(nulls, 1) {
			return values, nil
		}
		both := in.Arena.Clone(c.to, values)
		if given {
			both.Append(in.Args[position])
		} else {
			both.Append(vector.Repeat(usual, in.Rows))
		}
		rows := vector.Sequence(in.Arena, in.Rows)
		for i, null := range nulls {
			rows[i] += uint32(null) * uint32(in.Rows)
		}
		return both.Take(in.Arena, rows), nil
	}
	return impl, nil
}

// defaultOf returns the value that conversions fall back on.
func defaultOf(t *types.Type) vector.Vector {
	switch t.Kind {
	case types.KindDate32:
		return vector.Of[int32](calendar.MinDate32)
	case types.KindTuple:
		tuple := &vector.Tuple{Rows: 1}
		for _, field := range t.Elems {
			tuple.Fields = append(tuple.Fields, defaultOf(field))
		}
		return tuple
	}
	return vector.Default(t)
}

// inZone returns t in another zone, if it is a time, perhaps a Nullable one.
func inZone(t *types.Type, zone string) *types.Type {
	switch t.Kind {
	case types.KindNullable:
		return types.Nullable(inZone(t.Elem(), zone))
	case types.KindDateTime:
		return types.DateTimeIn(zone)
	case types.KindDateTime64:
		return types.DateTime64(t.Scale, zone)
	}
	return t
}
