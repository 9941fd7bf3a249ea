package convert

import (
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

func casts() []function.Def {
	two := function.Arity{2, 2}
	return []function.Def{
		{Names: "CAST", Doc: "Converts a value to the named type.", Arity: two, Flags: asWritten | function.AnyCase, Bind: bindCast(cast.Plain)},
		{Names: "_CAST", Doc: "Is CAST to exactly the named type, whatever the settings.", Arity: two, Flags: asWritten | function.AnyCase, Bind: bindExactCast},
		{Names: "accurateCast", Doc: "Is CAST, but fails for a number that the type does not have.", Arity: two, Flags: asWritten, Bind: bindCast(cast.Accurate)},
		{Names: "accurateCastOrNull", Doc: "Is accurateCast, with NULL in place of an error.", Arity: two, Flags: asWritten, Bind: bindCast(cast.FitOrNull)},
		{
			Names: "accurateCastOrDefault", Doc: "Is accurateCast, with a default in place of an error.",
			Arity: function.Arity{2, 3}, Flags: asWritten, Bind: bindCastOrDefault,
		},
	}
}

// namedType returns the type that the constant argument i names.
func namedType(b *function.Binding, i int) (*types.Type, error) { return types.Parse(b.ConstString(i)) }

func bindExactCast(b *function.Binding) (*function.Impl, error) {
	to, err := namedType(b, 1)
	if err != nil {
		return nil, err
	}
	return newConversion(b, to).impl(cast.Plain)
}

// castOf returns the conversion that a user's cast stands for: a time keeps its zone unless it is given another.
func castOf(b *function.Binding) (conversion, error) {
	from := b.Type(0)
	to, err := namedType(b, 1)
	if err != nil {
		return conversion{}, err
	}
	if zone := from.Bare().Zone; zone != "" && to.Bare().Zone == "" {
		to = inZone(to, zone)
	}
	if to.Bare().Zone != "" {
		b.Zone(to) // fails for an unknown one
	}
	if b.Settings.CastKeepNullable && from.IsNullable() {
		to = to.OrNull()
	}
	return newConversion(b, to), nil
}

func bindCast(mode cast.Mode) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		c, err := castOf(b)
		if err != nil {
			return nil, err
		}
		b.Require(mode != cast.FitOrNull || c.to.CanBeNullable() || c.to.Kind == types.KindNullable || c.to.Kind == types.KindTuple)
		return c.impl(mode)
	}
}

func bindCastOrDefault(b *function.Binding) (*function.Impl, error) {
	c, err := castOf(b)
	if err != nil {
		return nil, err
	}
	return c.orDefault(b, cast.FitOrNull, 2)
}
