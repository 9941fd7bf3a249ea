// Package types describes ClickHouse's data types: their names, structure and common supertypes.
package types

import "slices"

// A Type is one ClickHouse data type. It is immutable: make one with Parse or a constructor.
type Type struct {
	Kind      Kind
	Precision int    // Decimal
	Scale     int    // Decimal, DateTime64 and Time64: the digits after the point
	Length    int    // FixedString: bytes. QBit: elements
	Zone      string // DateTime and DateTime64; "" stands for the session's zone
	Unit      Unit   // Interval
	Enum      *Enum

	// Elems holds the inner type of Nullable, LowCardinality, Array and QBit; the key and
	// value of Map; the fields of Tuple; the members of Variant, sorted by name; the
	// typed paths of JSON, sorted by path; and the arguments of AggregateFunction.
	Elems []*Type
	// Names holds the field names of a named Tuple and the typed paths of JSON.
	Names []string

	// Limits is set for Dynamic and JSON.
	Limits *Limits
	// Aggregate is set for AggregateFunction, and on the type that a SimpleAggregateFunction labels.
	Aggregate *Aggregate
	// Label is the family of a type that is another type under a name of its own:
	// SimpleAggregateFunction, Nested, Point, Ring and so on. The other fields describe the plain type.
	Label string

	name     string
	labelled *Type // the T of SimpleAggregateFunction(f, T)
}

// An Aggregate names the function whose states or results a column holds.
type Aggregate struct {
	Name    string
	Params  []string // as SQL literals
	Version int      // of the state's layout
}

// The types without parameters.
var (
	Nothing  = simple(KindNothing, "Nothing")
	Bool     = simple(KindBool, "Bool")
	UInt8    = simple(KindUInt8, "UInt8")
	UInt16   = simple(KindUInt16, "UInt16")
	UInt32   = simple(KindUInt32, "UInt32")
	UInt64   = simple(KindUInt64, "UInt64")
	UInt128  = simple(KindUInt128, "UInt128")
	UInt256  = simple(KindUInt256, "UInt256")
	Int8     = simple(KindInt8, "Int8")
	Int16    = simple(KindInt16, "Int16")
	Int32    = simple(KindInt32, "Int32")
	Int64    = simple(KindInt64, "Int64")
	Int128   = simple(KindInt128, "Int128")
	Int256   = simple(KindInt256, "Int256")
	BFloat16 = simple(KindBFloat16, "BFloat16")
	Float32  = simple(KindFloat32, "Float32")
	Float64  = simple(KindFloat64, "Float64")
	Date     = simple(KindDate, "Date")
	Date32   = simple(KindDate32, "Date32")
	DateTime = simple(KindDateTime, "DateTime")
	Time     = simple(KindTime, "Time")
	UUID     = simple(KindUUID, "UUID")
	IPv4     = simple(KindIPv4, "IPv4")
	IPv6     = simple(KindIPv6, "IPv6")
	String   = simple(KindString, "String")
	Dynamic  = DynamicOf(DefaultMaxTypes)
	JSON     = JSONOf(Limits{MaxTypes: DefaultMaxTypes, MaxPaths: DefaultMaxPaths}, nil, nil)

	// Null is the type of the literal NULL.
	Null = Nullable(Nothing)
)

// numbers is in the order of the kinds.
var numbers = [...]*Type{
	UInt8, UInt16, UInt32, UInt64, UInt128, UInt256, Int8, Int16, Int32, Int64, Int128, Int256, BFloat16, Float32, Float64,
}

func simple(kind Kind, name string) *Type { return &Type{Kind: kind, name: name} }

// String returns the type's name as ClickHouse prints it.
func (t *Type) String() string { return t.name }

// Equal reports whether two types have the same name.
func (t *Type) Equal(other *Type) bool { return t.name == other.name }

// Elem returns the inner type of Nullable, LowCardinality, Array or QBit, or the
// Tuple(keys, values) that a Map is an array of.
func (t *Type) Elem() *Type {
	if t.Kind == KindMap {
		return NamedTuple([]string{"keys", "values"}, t.Elems)
	}
	return t.Elems[0]
}

// Bare returns t without LowCardinality and Nullable around it.
func (t *Type) Bare() *Type {
	for t.Kind == KindLowCardinality || t.Kind == KindNullable {
		t = t.Elems[0]
	}
	return t
}

// IsNullable reports whether t is Nullable, also inside LowCardinality.
func (t *Type) IsNullable() bool {
	return t.Kind == KindNullable || t.Kind == KindLowCardinality && t.Elems[0].Kind == KindNullable
}

// IsNull reports whether NULL is t's only value.
func (t *Type) IsNull() bool { return t.IsNullable() && t.Bare().Kind == KindNothing }

// IsVariant reports whether t is a Variant or Dynamic, whose values each have a type of their own.
func (t *Type) IsVariant() bool { return t.Kind == KindVariant || t.Kind == KindDynamic }

// HoldsNull reports whether a value of type t may be NULL.
func (t *Type) HoldsNull() bool { return t.IsNullable() || t.IsVariant() }

// CanBeNullable reports whether t may be wrapped in Nullable wherever it stands. A Tuple may in most places.
func (t *Type) CanBeNullable() bool { return t.Kind <= KindFixedString }

// CanBeLowCardinality reports whether t may stand inside LowCardinality.
func (t *Type) CanBeLowCardinality() bool {
	if t.Kind == KindNullable {
		t = t.Elems[0]
	}
	return t.IsInteger() || t.IsFloat() || t.IsString() || t.IsDate() ||
		slices.Contains([]Kind{KindDateTime, KindTime, KindInterval, KindUUID, KindIPv4, KindIPv6}, t.Kind)
}

// OrNull returns the type that holds t's values and NULL, or t itself if it cannot be Nullable.
func (t *Type) OrNull() *Type {
	if t.Kind == KindTuple {
		return Nullable(t)
	}
	return t.ScalarOrNull()
}

// ScalarOrNull is OrNull that leaves a Tuple as it is, as subcolumns do.
func (t *Type) ScalarOrNull() *Type {
	switch {
	case t.Kind == KindLowCardinality:
		return LowCardinality(t.Elems[0].OrNull())
	case t.CanBeNullable():
		return Nullable(t)
	}
	return t
}

// Contains reports whether t, or a type anywhere inside it, satisfies match.
func (t *Type) Contains(match func(*Type) bool) bool {
	return match(t) || slices.ContainsFunc(t.Elems, func(elem *Type) bool { return elem.Contains(match) })
}

// Plain returns t without LowCardinality and SimpleAggregateFunction at any depth.
// Its vectors are the same as t's.
func (t *Type) Plain() *Type {
	if !t.Contains(func(t *Type) bool { return t.Kind == KindLowCardinality || t.Label == labelSimpleAggregate }) {
		return t
	}
	switch t = t.Unlabelled(); t.Kind {
	case KindLowCardinality:
		return t.Elems[0].Plain()
	case KindNullable, KindArray, KindMap, KindTuple:
		elems := make([]*Type, len(t.Elems))
		for i, elem := range t.Elems {
			elems[i] = elem.Plain()
		}
		return t.WithElems(elems...)
	}
	return t
}

// WithElems returns a type like the Nullable, LowCardinality, Array, Map or Tuple t around other inner types.
func (t *Type) WithElems(elems ...*Type) *Type {
	return named(Type{Kind: t.Kind, Elems: elems, Names: t.Names})
}

// Unlabelled returns the plain type behind a name such as Point or SimpleAggregateFunction(f, T).
func (t *Type) Unlabelled() *Type {
	switch t.Label {
	case "":
		return t
	case labelSimpleAggregate:
		return t.labelled
	}
	plain := *t
	plain.Label = ""
	return named(plain)
}
