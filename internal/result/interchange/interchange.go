// Package interchange converts values to the forms that Parquet and Arrow have in common.
// Its functions take flat vectors without NULLs.
package interchange

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// Unmapped is the error for a type that a format has nothing like.
func Unmapped(format string, t *types.Type) error {
	return errs.Unsupported("%s has no type for %s; cast it, select its subcolumns, or use the format Native", format, t)
}

// FieldName returns the name of a tuple's field, which is its number from 1 if it has none.
func FieldName(t *types.Type, i int) string {
	if t.Names == nil {
		return strconv.Itoa(i + 1)
	}
	return t.Names[i]
}

// Strings converts values that are written as strings of any length.
type Strings func(vector.Vector) (*vector.Strings, error)

// StringsOf returns the conversion of String, of an enum to its names, of JSON to its text,
// or of an aggregate state to its bytes.
func StringsOf(t *types.Type, options text.Options) (Strings, error) {
	if t.Kind == types.KindString || t.Kind == types.KindAggregateFunction {
		return func(v vector.Vector) (*vector.Strings, error) {
			filled, err := registry.FillDefaults(nil, t, v)
			if err != nil {
				return nil, err
			}
			return vector.Unwrap(nil, filled).(*vector.Strings), nil
		}, nil
	}
	write, err := options.NewWriter(t, text.Plain)
	return func(v vector.Vector) (*vector.Strings, error) {
		texts := vector.OfStrings()
		for row := range v.Len() {
			texts.Data = write(texts.Data, v, row)
			texts.EndRow()
		}
		return texts, nil
	}, err
}

// Bytes returns values of one width back to back: a UUID and an IPv6 address in network order,
// and any other as it is stored.
func Bytes(t *types.Type, v vector.Vector) []byte {
	switch t.Kind {
	case types.KindFixedString:
		return v.(*vector.Strings).Data
	case types.KindUUID:
		return Reversed(v.(vector.Raw).Data(), 8)
	case types.KindIPv6:
		return Reversed(v.(vector.Raw).Data(), 16)
	}
	return v.(vector.Raw).Data()
}

// Reversed returns words of a width in the other byte order.
func Reversed(data []byte, width int) []byte {
	data = slices.Clone(data)
	for word := range slices.Chunk(data, width) {
		slices.Reverse(word)
	}
	return data
}

// Integers converts integers of up to 64 bits, as Go does. It may return the vector's own slice.
func Integers[T int32 | int64](v vector.Vector) []T {
	switch v := v.(type) {
	case *vector.Fixed[T]:
		return v.Values
	case *vector.Fixed[uint8]:
		return convert[T](v.Values)
	case *vector.Fixed[uint16]:
		return convert[T](v.Values)
	case *vector.Fixed[uint32]:
		return convert[T](v.Values)
	case *vector.Fixed[uint64]:
		return convert[T](v.Values)
	case *vector.Fixed[int8]:
		return convert[T](v.Values)
	case *vector.Fixed[int16]:
		return convert[T](v.Values)
	case *vector.Fixed[int32]:
		return convert[T](v.Values)
	}
	return convert[T](v.(*vector.Fixed[int64]).Values)
}

func convert[To, From vector.Integer](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}

// Scale returns the coarsest of seconds, milliseconds, microseconds and nanoseconds that holds
// an instant or a time of type t, as the digits after the point.
func Scale(t *types.Type) int { return (t.Scale + 2) / 3 * 3 }

// Ticks returns instants or times at a scale that is no coarser than their own.
func Ticks(t *types.Type, v vector.Vector, scale int) ([]int64, error) {
	own := Integers[int64](v)
	if scale == t.Scale {
		return own, nil
	}
	factor := int64(math.Pow10(scale - t.Scale))
	ticks, most := make([]int64, len(own)), math.MaxInt64/factor
	for i, x := range own {
		if x > most || x < -most {
			return nil, fmt.Errorf("%s does not fit 64 bits with %d digits after the point; cast it to fewer", text.Excerpt(t, v, i, calendar.UTC), scale)
		}
		ticks[i] = x * factor
	}
	return ticks, nil
}
