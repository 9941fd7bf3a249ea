package convert

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// A constructor is a function such as toInt8, which is named after its type.
type constructor struct {
	name   string
	params function.Arity // after the value
	// target reads the parameters, and fills in the type converted to and any zone that is given.
	target func(p *parameters)
}

// parameters are the constant arguments after the value.
type parameters struct {
	*function.Binding
	conversion
	next int
	err  error // of a parameter that is out of range
}

func (p *parameters) nextIs(match func(*types.Type) bool) bool {
	return p.next < len(p.Args) && match(p.Type(p.next))
}

// integer reads a parameter that must be in a range.
func (p *parameters) integer(least, most int) int {
	if !p.Require(p.nextIs((*types.Type).IsInteger)) {
		return least
	}
	value := p.ConstInt(p.next)
	if p.next++; value < int64(least) || value > int64(most) {
		p.err = fmt.Errorf("argument %d must be from %d to %d", p.next, least, most)
		return least
	}
	return int(value)
}

// zoneName reads a zone, if one comes next, and has the value seen in it. Otherwise it returns the value's own.
func (p *parameters) zoneName() string {
	if !p.nextIs((*types.Type).IsString) {
		return p.from.Bare().Zone
	}
	name := p.ConstString(p.next)
	p.next++
	p.from, p.zone = inZone(p.from, name), p.Zone(types.DateTimeIn(name))
	return name
}

func fixed(t *types.Type) func(*parameters) { return func(p *parameters) { p.to = t } }

func zoned(t *types.Type) func(*parameters) {
	return func(p *parameters) { p.to = inZone(t, p.zoneName()) }
}

func dateTimeTarget(p *parameters) {
	scale := 0
	if p.nextIs((*types.Type).IsInteger) {
		scale = p.integer(0, 9)
	}
	if p.to = types.DateTime; scale > 0 {
		p.to = types.DateTime64(scale, "")
	}
	p.to = inZone(p.to, p.zoneName())
}

// scale reads the digits of a second, which are 3 unless they are given.
func (p *parameters) scale() int {
	if p.next == len(p.Args) {
		return 3
	}
	return p.integer(0, 9)
}

// lenientConstructors are those that also come as OrZero, OrNull and OrDefault.
func lenientConstructors() []constructor {
	list := []constructor{
		{"Date", function.Arity{0, 1}, zoned(types.Date)},
		{"Date32", function.Arity{0, 1}, zoned(types.Date32)},
		{"DateTime", function.Arity{0, 2}, dateTimeTarget},
		{"DateTime64", function.Arity{0, 2}, func(p *parameters) { p.to = types.DateTime64(p.scale(), p.zoneName()) }},
		{"Time", function.Arity{0, 1}, zoned(types.Time)},
		{"Time64", function.Arity{0, 1}, func(p *parameters) { p.to = types.Time64(p.scale()) }},
	}
	for _, t := range []*types.Type{types.BFloat16, types.Float32, types.Float64, types.UUID, types.IPv4, types.IPv6} {
		list = append(list, constructor{name: t.String(), target: fixed(t)})
	}
	for width := 1; width <= 32; width *= 2 {
		for _, t := range []*types.Type{types.Integer(false, width), types.Integer(true, width)} {
			list = append(list, constructor{name: t.String(), target: fixed(t)})
		}
		if precision := types.MaxPrecision(width); width >= 4 {
			list = append(list, constructor{fmt.Sprint("Decimal", 8*width), function.Arity{1, 1}, func(p *parameters) {
				p.to = types.Decimal(precision, p.integer(0, precision))
			}})
		}
	}
	return list
}

func strictConstructors() []constructor {
	const longestFixedString = 1<<24 - 1
	list := []constructor{
		{name: "Bool", target: fixed(types.Bool)},
		{"String", function.Arity{0, 1}, zoned(types.String)},
		{"DateTime32", function.Arity{0, 1}, zoned(types.DateTime)},
		{"FixedString", function.Arity{1, 1}, func(p *parameters) { p.to = types.FixedString(p.integer(1, longestFixedString)) }},
	}
	for unit := types.Nanosecond; unit <= types.Year; unit++ {
		list = append(list, constructor{name: "Interval" + unit.String(), target: fixed(types.Interval(unit))})
	}
	return list
}

func constructors() []function.Def {
	var defs []function.Def
	for _, c := range strictConstructors() {
		defs = append(defs, c.strict())
	}
	for _, c := range lenientConstructors() {
		defs = append(defs, c.strict(), c.orZero(), c.orNull(), c.orDefault())
	}
	date := constructor{"Date", function.Arity{0, 1}, zoned(types.Date)}.strict()
	date.Names, date.Flags = "DATE", date.Flags|function.AnyCase
	return append(defs, date, function.Def{
		Names: "toInterval", Doc: "Makes an interval of a number and the name of a unit.", Arity: function.Arity{2, 2}, Bind: bindInterval,
	})
}

// def returns one form of the constructor, which may take extra arguments after the parameters.
func (c constructor) def(suffix, doc string, extra int, flags function.Flags, bind func(*parameters) (*function.Impl, error)) function.Def {
	return function.Def{
		Names: "to" + c.name + suffix, Doc: doc, Flags: flags,
		Arity: function.Arity{1 + c.params[0], 1 + c.params[1] + extra},
		Bind: func(b *function.Binding) (*function.Impl, error) {
			if c.name == "String" && len(b.Args) == 2 && b.Args[1].Const == nil {
				return b.PerString(1, vector.OfStrings("UTC"))
			}
			p := &parameters{Binding: b, conversion: newConversion(b, nil), next: 1}
			if c.target(p); p.err != nil {
				return nil, p.err
			}
			b.Require(len(b.Args) <= p.next+extra)
			return bind(p)
		},
	}
}

func (c constructor) strict() function.Def {
	return c.def("", "Converts a value to "+c.name+".", 0, function.OwnNulls, func(p *parameters) (*function.Impl, error) {
		if p.from.IsNull() {
			p.to = types.Null
		} else if p.from.IsNullable() {
			p.to = types.Nullable(p.to)
		}
		return p.impl(cast.Plain)
	})
}

func (c constructor) orNull() function.Def {
	return c.def("OrNull", "Reads a string as "+c.name+", or gives NULL.", 0, 0, func(p *parameters) (*function.Impl, error) {
		p.Require(p.from.IsString())
		return p.impl(cast.ParseOrNull)
	})
}

func (c constructor) orZero() function.Def {
	return c.def("OrZero", "Reads a string as "+c.name+", or gives zero.", 0, 0, func(p *parameters) (*function.Impl, error) {
		p.Require(p.from.IsString())
		return p.orDefault(p.Binding, cast.ParseOrNull, p.next)
	})
}

func (c constructor) orDefault() function.Def {
	doc := "Converts a value to " + c.name + ", or gives a default."
	return c.def("OrDefault", doc, 1, function.OwnNulls, func(p *parameters) (*function.Impl, error) {
		return p.orDefault(p.Binding, cast.ParseOrNull, p.next)
	})
}

func bindInterval(b *function.Binding) (*function.Impl, error) {
	name := b.ConstString(1)
	unit, ok := types.ParseUnit(name)
	if !ok {
		return nil, fmt.Errorf("%q is no unit of time", name)
	}
	return newConversion(b, types.Interval(unit)).impl(cast.Plain)
}
