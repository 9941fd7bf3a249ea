package convert

import (
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

func inspectors() []function.Def {
	const always = asWritten | function.Total
	one := function.Arity{1, 1}
	return []function.Def{
		{Names: "toTypeName", Doc: "Returns the name of a value's type.", Arity: one, Flags: always, Bind: func(b *function.Binding) (*function.Impl, error) {
			return constant(types.String, vector.OfStrings(indentedName(b.Type(0), ""))), nil
		}},
		{Names: "defaultValueOfArgumentType", Doc: "Returns the default of a value's type.", Arity: one, Flags: always, Bind: func(b *function.Binding) (*function.Impl, error) {
			return constant(b.Type(0), defaultOf(b.Type(0))), nil
		}},
		{Names: "defaultValueOfTypeName", Doc: "Returns the default of the named type.", Arity: one, Flags: always, Bind: bindDefaultOfName},
		{Names: "toLowCardinality", Doc: "Gives a value the LowCardinality form of its type.", Arity: one, Flags: always, Bind: bindLowCardinality},
		{Names: "toJSONString", Doc: "Spells a value as JSON.", Arity: one, Flags: function.Total, Bind: bindJSONString},
		{Names: "dynamicType", Doc: "Returns the name of the type that a Dynamic holds.", Arity: one, Flags: always, Bind: bindDynamicType},
		{Names: "variantType", Doc: "Returns the type that a Variant holds, as an enum.", Arity: one, Flags: always, Bind: bindVariantType},
		{
			Names: "dynamicElement", Doc: "Returns what a Dynamic holds if it has the named type, else NULL.",
			Arity: function.Arity{2, 2}, Flags: always, Bind: bindElement(types.KindDynamic),
		},
		{
			Names: "variantElement", Doc: "Returns what a Variant holds if it has the named type, else NULL.",
			Arity: function.Arity{2, 3}, Flags: always, Bind: bindElement(types.KindVariant),
		},
		{Names: "JSONAllPaths", Doc: "Lists the paths in a JSON value.", Arity: one, Flags: function.Total, Bind: bindPaths(false)},
		{Names: "JSONAllPathsWithTypes", Doc: "Maps the paths in a JSON value to their types.", Arity: one, Flags: function.Total, Bind: bindPaths(true)},
	}
}

func constant(t *types.Type, value vector.Vector) *function.Impl {
	return &function.Impl{Type: t, Kernel: function.Fixed(value), Constant: true}
}

func bindDefaultOfName(b *function.Binding) (*function.Impl, error) {
	t, err := namedType(b, 0)
	if err != nil {
		return nil, err
	}
	return constant(t, defaultOf(t)), nil
}

func bindLowCardinality(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0).Plain()
	b.Require(t.CanBeLowCardinality())
	return &function.Impl{Type: types.LowCardinality(t), Kernel: function.First, Monotonic: function.Always(function.Increasing)}, nil
}

func bindJSONString(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	write, err := text.OptionsOf(b.Settings).NewWriter(t, text.JSON)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		v, err := registry.FillDefaults(in.Arena, t, in.Args[0])
		if err != nil {
			return nil, err
		}
		return cast.Write(in.Arena, write, v), nil
	}}, err
}
