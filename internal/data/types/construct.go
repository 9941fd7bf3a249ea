package types

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	labelSimpleAggregate = "SimpleAggregateFunction"
	labelNested          = "Nested"
)

// Integer returns the integer type of a width in bytes, which is a power of two up to 32.
func Integer(signed bool, width int) *Type {
	index := bits.TrailingZeros(uint(width))
	if signed {
		index += int(KindInt8 - KindUInt8)
	}
	return numbers[index]
}

// Decimal returns Decimal(precision, scale).
func Decimal(precision, scale int) *Type {
	return named(Type{Kind: KindDecimal, Precision: precision, Scale: scale})
}

// FixedString returns FixedString(length).
func FixedString(length int) *Type { return named(Type{Kind: KindFixedString, Length: length}) }

// DateTimeIn returns DateTime(zone), or DateTime for "".
func DateTimeIn(zone string) *Type { return named(Type{Kind: KindDateTime, Zone: zone}) }

// DateTime64 returns DateTime64(scale, zone), or DateTime64(scale) for "".
func DateTime64(scale int, zone string) *Type {
	return named(Type{Kind: KindDateTime64, Scale: scale, Zone: zone})
}

// Time64 returns Time64(scale).
func Time64(scale int) *Type { return named(Type{Kind: KindTime64, Scale: scale}) }

// Interval returns the type of intervals in a unit.
func Interval(unit Unit) *Type { return named(Type{Kind: KindInterval, Unit: unit}) }

// Nullable returns Nullable(t), or t if it already is.
func Nullable(t *Type) *Type {
	if t.Kind == KindNullable {
		return t
	}
	return &Type{Kind: KindNullable, Elems: []*Type{t}, name: "Nullable(" + t.name + ")"}
}

// LowCardinality returns LowCardinality(t).
func LowCardinality(t *Type) *Type { return named(Type{Kind: KindLowCardinality, Elems: []*Type{t}}) }

// Array returns Array(t).
func Array(t *Type) *Type { return named(Type{Kind: KindArray, Elems: []*Type{t}}) }

// Map returns Map(key, value).
func Map(key, value *Type) *Type { return named(Type{Kind: KindMap, Elems: []*Type{key, value}}) }

// Tuple returns a tuple of unnamed fields.
func Tuple(fields ...*Type) *Type { return NamedTuple(nil, fields) }

// NamedTuple returns a tuple whose fields have the given names, or none for nil.
func NamedTuple(names []string, fields []*Type) *Type {
	return named(Type{Kind: KindTuple, Elems: fields, Names: names})
}

// Variant returns the variant of the distinct members.
func Variant(members ...*Type) *Type {
	members = slices.DeleteFunc(slices.Clone(members), func(t *Type) bool { return t.Kind == KindNothing })
	slices.SortFunc(members, func(a, b *Type) int { return strings.Compare(a.name, b.name) })
	return named(Type{Kind: KindVariant, Elems: slices.CompactFunc(members, (*Type).Equal)})
}

// AggregateFunction returns the type of a function's states over the given argument types.
func AggregateFunction(function Aggregate, args ...*Type) *Type {
	return named(Type{Kind: KindAggregateFunction, Aggregate: &function, Elems: args})
}

// SimpleAggregateFunction returns t under the name SimpleAggregateFunction(function, t).
func SimpleAggregateFunction(function Aggregate, t *Type) *Type {
	result := *t
	result.Label, result.Aggregate, result.labelled = labelSimpleAggregate, &function, t
	result.name = labelSimpleAggregate + "(" + function.call() + ", " + t.name + ")"
	return &result
}

// geometry returns the geometry type with the given name, or nil.
func geometry(name string) *Type {
	var plain *Type
	switch name {
	case "Point":
		plain = Tuple(Float64, Float64)
	case "Ring", "LineString":
		plain = Array(geometry("Point"))
	case "Polygon":
		plain = Array(geometry("Ring"))
	case "MultiLineString":
		plain = Array(geometry("LineString"))
	case "MultiPolygon":
		plain = Array(geometry("Polygon"))
	case "Geometry":
		plain = Variant(geometry("Point"), geometry("Ring"), geometry("LineString"),
			geometry("Polygon"), geometry("MultiLineString"), geometry("MultiPolygon"))
	default:
		return nil
	}
	plain.Label, plain.name = name, name
	return plain
}
