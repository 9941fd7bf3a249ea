package text

import (
	"errors"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A Parser reads values from text.
type Parser struct {
	// Zone is for types that name none.
	Zone  *calendar.Zone
	Dates DateSyntax
	// Checked refuses an integer that its type does not have. Otherwise it wraps around.
	Checked bool
	// Seen, if not nil, is filled and consulted as one column's JSON values are read.
	Seen PathTypes
}

// Parse reads all of s, in the Plain style, and appends it to a builder of type t.
// After an error a builder of arrays, maps, tuples or JSON must be Reset; others are unchanged.
func (p Parser) Parse(dst vector.Builder, t *types.Type, s []byte) error {
	switch t.Kind {
	case types.KindLowCardinality:
		return p.Parse(dst, t.Elem(), s)
	case types.KindNullable:
		return appendPresent(dst, func(values vector.Builder) error { return p.Parse(values, t.Elem(), s) })
	case types.KindArray, types.KindMap, types.KindTuple, types.KindQBit:
		in := literalParser{p, cursor{s}}
		if err := in.value(dst, t); err != nil {
			return err
		}
		return in.end()
	case types.KindVariant:
		return p.variant(dst.(*vector.Variant), t, s)
	case types.KindDynamic:
		dst.(*vector.Variant).Add(types.String, vector.OfStrings(string(s)), 0)
		return nil
	case types.KindJSON:
		return p.json(dst, t, s)
	case types.KindString, types.KindFixedString, types.KindAggregateFunction:
		return appendString(dst.(*vector.Strings), t, s)
	case types.KindBFloat16, types.KindFloat32, types.KindFloat64:
		return appendFloat(dst, t, s)
	}
	value, err := p.stored(t, s)
	if err == nil {
		appendStored(dst, value)
	}
	return err
}

// appendPresent appends to a Nullable the value that fill appends to its values.
func appendPresent(dst vector.Builder, fill func(values vector.Builder) error) error {
	nullable := dst.(*vector.Nullable)
	err := fill(nullable.Values.(vector.Builder))
	if err == nil {
		nullable.Nulls = append(nullable.Nulls, 0)
	}
	return err
}

func appendString(dst *vector.Strings, t *types.Type, s []byte) error {
	padding := 0
	if t.Kind == types.KindFixedString {
		if padding = t.Length - len(s); padding < 0 {
			return ErrRange
		}
	}
	dst.Data = append(append(dst.Data, s...), make([]byte, padding)...)
	dst.EndRow()
	return nil
}

func appendFloat(dst vector.Builder, t *types.Type, s []byte) error {
	value, err := ParseFloat(s, 8*t.Storage().Width())
	switch {
	case err != nil:
		return err
	case t.Kind == types.KindFloat64:
		push(dst, value)
	case t.Kind == types.KindFloat32:
		push(dst, float32(value))
	default:
		push(dst, ToBFloat16(float32(value)))
	}
	return nil
}

func push[T vector.Scalar](dst vector.Builder, value T) {
	fixed := dst.(*vector.Fixed[T])
	fixed.Values = append(fixed.Values, value)
}

// appendStored appends as many of an integer's low bits as the builder holds.
func appendStored(dst vector.Builder, x wide.Int256) {
	switch dst.(type) {
	case *vector.Fixed[uint8]:
		push(dst, uint8(x[0]))
	case *vector.Fixed[uint16]:
		push(dst, uint16(x[0]))
	case *vector.Fixed[uint32]:
		push(dst, uint32(x[0]))
	case *vector.Fixed[uint64]:
		push(dst, x[0])
	case *vector.Fixed[int8]:
		push(dst, int8(x[0]))
	case *vector.Fixed[int16]:
		push(dst, int16(x[0]))
	case *vector.Fixed[int32]:
		push(dst, int32(x[0]))
	case *vector.Fixed[int64]:
		push(dst, int64(x[0]))
	case *vector.Fixed[wide.Uint128]:
		push(dst, wide.Uint128{x[0], x[1]})
	case *vector.Fixed[wide.Int128]:
		push(dst, wide.Int128{x[0], x[1]})
	case *vector.Fixed[wide.Uint256]:
		push(dst, wide.Uint256(x))
	default:
		push(dst, x)
	}
}

// stored reads a value of a type that is stored as an integer. Bits above its width are arbitrary.
func (p Parser) stored(t *types.Type, s []byte) (wide.Int256, error) {
	switch {
	case t.Kind == types.KindDecimal:
		return ParseDecimal(s, types.MaxPrecision(t.Width()), t.Scale)
	case t.Kind == types.KindUUID:
		id, err := ParseUUID(s)
		return wide.Int256{id[0], id[1]}, err
	case t.Kind == types.KindIPv6:
		address, err := ParseIPv6(s)
		return wide.Int256{address[0], address[1]}, err
	case t.Width() > 8:
		return parseWide(s, t)
	}
	value, err := p.narrow(t, s)
	return wide.Int256{uint64(value)}, err
}

// narrow reads a value of a type that is stored as an integer of up to 64 bits.
func (p Parser) narrow(t *types.Type, s []byte) (int64, error) {
	switch t.Kind {
	case types.KindNothing:
		return 0, ErrSyntax
	case types.KindBool:
		return parseBool(s)
	case types.KindEnum8, types.KindEnum16:
		return parseEnum(s, t.Enum)
	case types.KindDate:
		return parseDate(s, 0, calendar.MaxDate)
	case types.KindDate32:
		return parseDate(s, calendar.MinDate32, calendar.MaxDate32)
	case types.KindDateTime, types.KindDateTime64:
		return p.dateTime(t, s)
	case types.KindTime, types.KindTime64:
		return parseTime(s, t.Scale, t.Kind == types.KindTime64)
	case types.KindIPv4:
		address, err := ParseIPv4(s)
		return int64(address), err
	}
	value, err := parseInteger(s, t.Storage())
	if err != nil && !p.Checked && errors.Is(err, ErrRange) {
		return value, nil
	}
	return value, err
}

func (p Parser) dateTime(t *types.Type, s []byte) (int64, error) {
	zone, err := ZoneOf(t, p.Zone)
	if err != nil {
		return 0, err
	}
	var moment Moment
	if p.Dates == Basic {
		moment, err = parseBasicMoment(s, zone, t.Kind == types.KindDateTime64)
	} else {
		moment, err = parseBestEffort(s, zone, p.Dates)
	}
	if err != nil || t.Kind == types.KindDateTime {
		return moment.DateTime(), err
	}
	return moment.Ticks(t.Scale)
}
