package types

import (
	"fmt"
	"slices"
	"strings"
)

// Common returns the least type that holds every value of the given types without
// loss, as ClickHouse chooses it for the branches of if, array elements and UNION.
func Common(list ...*Type) (*Type, error) {
	if common := common(list); common != nil {
		return common, nil
	}
	return nil, fmt.Errorf("there is no common type for %s", List(list))
}

// CommonOrVariant is Common, but gives a Variant of types that have no other common type.
func CommonOrVariant(list ...*Type) *Type {
	if common := common(list); common != nil {
		return common
	}
	var members []*Type
	for _, t := range list {
		switch {
		case t.Kind == KindVariant:
			members = append(members, t.Elems...)
		case t.IsNullable():
			members = append(members, t.Bare())
		default:
			members = append(members, t)
		}
	}
	return Variant(members...)
}

// List returns the names of types with commas between them.
func List(list []*Type) string {
	return strings.Join((&Type{Elems: list}).fields(), ", ")
}

func common(list []*Type) *Type {
	list = slices.DeleteFunc(slices.Clone(list), is(KindNothing))
	switch {
	case len(list) == 0:
		return Nothing
	case all(list, list[0].Equal), all(list, list[0].equalButForPrecision):
		return list[0]
	case slices.ContainsFunc(list, is(KindDynamic)):
		return list[slices.IndexFunc(list, is(KindDynamic))]
	}
	for i, t := range list {
		if t.Label != "" {
			list[i] = t.Unlabelled()
			return common(list)
		}
	}
	switch {
	case slices.ContainsFunc(list, is(KindLowCardinality)):
		inner := common(unwrap(list, KindLowCardinality))
		if inner != nil && all(list, is(KindLowCardinality)) && inner.CanBeLowCardinality() {
			return LowCardinality(inner)
		}
		return inner
	case slices.ContainsFunc(list, is(KindNullable)):
		return commonNullable(common(unwrap(list, KindNullable)))
	case all(list, is(KindArray)), all(list, is(KindMap)), all(list, is(KindTuple)):
		return commonContainer(list)
	case all(list, func(t *Type) bool { return t.IsString() || t.IsEnum() }) && slices.ContainsFunc(list, (*Type).IsString):
		return String
	case all(list, func(t *Type) bool { return t.IsDate() || t.IsDateTime() }):
		return commonDate(list)
	case all(list, (*Type).IsTime):
		return Time64(maxScale(list))
	case all(list, is(KindInterval)):
		return commonInterval(list)
	case all(list, func(t *Type) bool { return t.Kind == KindIPv4 || t.Kind == KindIPv6 }):
		return IPv6
	case slices.ContainsFunc(list, is(KindDecimal)):
		return commonDecimal(list)
	}
	return commonNumber(list)
}

// equalButForPrecision reports whether two types are decimals that are stored alike. To ClickHouse
// they are one type, and the first lends it its name.
func (t *Type) equalButForPrecision(other *Type) bool {
	return t.Kind == KindDecimal && other.Kind == KindDecimal && t.Width() == other.Width() && t.Scale == other.Scale
}

func is(kind Kind) func(*Type) bool { return func(t *Type) bool { return t.Kind == kind } }

func all(list []*Type, match func(*Type) bool) bool {
	return !slices.ContainsFunc(list, func(t *Type) bool { return !match(t) })
}

func unwrap(list []*Type, wrapper Kind) []*Type {
	inner := slices.Clone(list)
	for i, t := range inner {
		if t.Kind == wrapper {
			inner[i] = t.Elems[0]
		}
	}
	return inner
}

func maxScale(list []*Type) (scale int) {
	for _, t := range list {
		scale = max(scale, t.Scale)
	}
	return scale
}

func commonNullable(inner *Type) *Type {
	switch {
	case inner == nil || inner.Kind == KindVariant: // a variant has NULL already
		return inner
	case inner.CanBeNullable() || inner.Kind == KindTuple:
		return Nullable(inner)
	}
	return nil
}

func commonContainer(list []*Type) *Type {
	result := Type{Kind: list[0].Kind, Names: list[0].Names, Elems: make([]*Type, len(list[0].Elems))}
	for _, t := range list {
		if len(t.Elems) != len(result.Elems) {
			return nil
		}
		if !slices.Equal(t.Names, result.Names) {
			result.Names = nil
		}
	}
	column := make([]*Type, len(list))
	for i := range result.Elems {
		for j, t := range list {
			column[j] = t.Elems[i]
		}
		if result.Elems[i] = common(column); result.Elems[i] == nil {
			return nil
		}
	}
	return named(result)
}

func commonDate(list []*Type) *Type {
	if all(list, (*Type).IsDate) {
		return Date32
	}
	scale := maxScale(list)
	if i := slices.IndexFunc(list, func(t *Type) bool { return t.Kind == KindDateTime64 && t.Scale == scale }); i >= 0 {
		return list[i]
	}
	first := list[slices.IndexFunc(list, is(KindDateTime))]
	if slices.ContainsFunc(list, is(KindDate32)) {
		return DateTime64(0, "")
	}
	return first
}

// commonInterval refuses to mix months with shorter units, since months differ in length.
func commonInterval(list []*Type) *Type {
	shortest := slices.MinFunc(list, func(a, b *Type) int { return int(a.Unit) - int(b.Unit) })
	if shortest.Unit < Month && slices.ContainsFunc(list, func(t *Type) bool { return t.Unit >= Month }) {
		return nil
	}
	return shortest
}

func commonDecimal(list []*Type) *Type {
	width, integerDigits := 0, 0
	for _, t := range list {
		switch {
		case t.Kind == KindDecimal:
			width = max(width, t.Width())
		case t.IsInteger() && t.Width() <= 8:
			integerDigits = max(integerDigits, digitsOf(t))
		default:
			return nil
		}
	}
	scale := maxScale(list)
	if scale+integerDigits > MaxPrecision(32) {
		return nil
	}
	return Decimal(MaxPrecision(max(width, decimalWidth(scale+integerDigits))), scale)
}

func digitsOf(integer *Type) int {
	switch integer.Width() {
	case 1:
		return 3
	case 2:
		return 5
	case 4:
		return 10
	}
	if integer.IsSigned() {
		return 19
	}
	return 20
}

func commonNumber(list []*Type) *Type {
	var signed, unsigned, float int // the greatest width of each
	for _, t := range list {
		switch {
		case t.IsUnsigned() || t.Kind == KindIPv4:
			unsigned = max(unsigned, t.Width())
		case t.IsSigned() || t.IsEnum():
			signed = max(signed, t.Width())
		case t.IsFloat():
			float = max(float, t.Width())
		default:
			return nil
		}
	}
	switch {
	case float > 0: // a float holds the integers of half its width exactly
		if float = max(float, 2*signed, 2*unsigned); float > 8 {
			return nil
		}
		return [...]*Type{2: BFloat16, 4: Float32, 8: Float64}[float]
	case signed == 0 && unsigned == 1 && list[0].Kind == KindBool:
		return Bool
	case signed == 0:
		return Integer(false, unsigned)
	case signed > unsigned:
		return Integer(true, signed)
	case unsigned == 8 || unsigned == 32: // never widened past a machine word unasked
		return nil
	}
	return Integer(true, 2*unsigned)
}
