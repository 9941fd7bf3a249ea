// Package govalue turns vectors into the Go values that clickhouse-go's database/sql driver gives.
package govalue

import (
	"reflect"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/govalue/box"
)

// Options are the choices of one connection.
type Options struct {
	Zone *calendar.Zone // for types that name none
	// WidenIntegers gives every column of integers of up to 32 bits as int64.
	WidenIntegers bool
}

// A Converter converts the batches of one result column. It is safe for concurrent use.
type Converter struct {
	// ScanType is a Go type that every value can be scanned into.
	ScanType reflect.Type

	flat func(a *vector.Arena, v vector.Vector) column // of values that are neither encoded nor Nullable
}

// A column is one batch of values. It owns its memory, and they stay valid for ever.
type column struct {
	boxed box.Column
	slice any      // the []T that boxed points into, unless it holds strings
	loose []any    // in place of boxed, for values that must be built one by one
	codes []uint32 // which value each row has; nil for its own
	nulls []uint8  // by value; may be nil
}

func (c *column) at(row int) any {
	if c.codes != nil {
		row = int(c.codes[row])
	}
	switch {
	case c.nulls != nil && c.nulls[row] != 0:
		return nil
	case c.loose != nil:
		return c.loose[row]
	}
	return c.boxed.At(row)
}

// New returns the converter for a type, or an error if it has no Go value.
func New(t *types.Type, options Options) (*Converter, error) {
	t = t.Plain()
	bare := t.Bare()
	if options.WidenIntegers && bare.IsInteger() && bare.Kind != types.KindBool && bare.Width() < 8 {
		return &Converter{nullable(reflect.TypeFor[int64](), t), widened}, nil
	}
	element, err := options.element(bare)
	if err != nil {
		return nil, err
	}
	c := &Converter{ScanType: nullable(element.typ, t)}
	zone, err := text.ZoneOf(bare, options.Zone)
	switch {
	case bare.IsString():
		c.flat = func(_ *vector.Arena, v vector.Vector) column { return boxStrings(v.(*vector.Strings)) }
	case bare.IsEnum() || bare.Kind == types.KindDecimal || bare.Kind == types.KindUUID:
		c.flat, err = spelled(bare)
	case bare.IsDate() || bare.IsDateTime():
		c.flat = each(instant(bare, zone))
	case bare.Kind == types.KindBool:
		c.flat = each(func(v vector.Vector, i int) bool { return vector.At[uint8](v, i) != 0 })
	case bare.IsNative():
		c.flat = numbers
	default:
		c.flat = element.loose
	}
	return c, err
}

// convert copies one batch, unless it was decoded to be kept.
func (c *Converter) convert(a *vector.Arena, v vector.Vector) column {
	if inPlace, ok := boxInPlace(v); ok {
		return inPlace
	}
	var codes []uint32
	if dict, ok := v.(*vector.Dict); ok && dict.Values.Len() <= dict.Len() && c.sharesValues() {
		v, codes = dict.Values, slices.Clone(dict.Codes)
	}
	values, nulls := vector.SplitNulls(a, vector.Unwrap(a, v))
	copied := c.flat(a, values)
	copied.codes, copied.nulls = codes, slices.Clone(nulls)
	return copied
}

// Slice copies one batch into a []T of its Go type, or a []any if that is no number, bool, string
// or time. It also returns which rows are NULL, or nil if the type is not Nullable.
func (c *Converter) Slice(a *vector.Arena, v vector.Vector) (slice any, nulls []bool) {
	values, flags := vector.SplitNulls(a, vector.Unwrap(a, v))
	if flags != nil {
		nulls = make([]bool, len(flags))
		for i, flag := range flags {
			nulls[i] = flag != 0
		}
	}
	switch copied := c.flat(a, values); {
	case copied.slice != nil:
		return copied.slice, nulls
	case copied.loose != nil:
		return copied.loose, nulls
	default:
		texts := make([]string, v.Len())
		for i := range texts {
			texts[i] = copied.boxed.At(i).(string)
		}
		return texts, nulls
	}
}

// sharesValues reports whether rows may be given one and the same value, which callers cannot change.
func (c *Converter) sharesValues() bool {
	t := c.ScanType
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.String || t.Kind() <= reflect.Float64 || t == reflect.TypeFor[time.Time]()
}

func boxStrings(v *vector.Strings) column { return column{boxed: box.Strings(v.Offsets, v.Data)} }

func boxInPlace(v vector.Vector) (_ column, ok bool) {
	room, strings, rows := vector.TakeRoom(v)
	if room == nil {
		return column{}, false
	}
	return column{boxed: box.StringsInPlace(room, strings.Offsets, strings.Data, rows)}, true
}

// spelled gives values as their text.
func spelled(t *types.Type) (func(*vector.Arena, vector.Vector) column, error) {
	write, err := text.NewWriter(t, text.Plain, calendar.UTC)
	return func(a *vector.Arena, v vector.Vector) column {
		texts := vector.NewStrings(a, v.Len(), 16*v.Len())
		for i := range v.Len() {
			texts.Data = write(texts.Data, v, i)
			texts.EndRow()
		}
		return boxStrings(texts)
	}, err
}

func each[T any](value func(v vector.Vector, i int) T) func(*vector.Arena, vector.Vector) column {
	return func(_ *vector.Arena, v vector.Vector) column {
		values := make([]T, v.Len())
		for i := range values {
			values[i] = value(v, i)
		}
		return column{boxed: box.Values(values), slice: values}
	}
}

func widened(a *vector.Arena, v vector.Vector) column { return each(integerAt)(a, v) }

func numbers(_ *vector.Arena, v vector.Vector) column {
	switch v := v.(type) {
	case *vector.Fixed[int8]:
		return boxNumbers(v)
	case *vector.Fixed[int16]:
		return boxNumbers(v)
	case *vector.Fixed[int32]:
		return boxNumbers(v)
	case *vector.Fixed[int64]:
		return boxNumbers(v)
	case *vector.Fixed[uint8]:
		return boxNumbers(v)
	case *vector.Fixed[uint16]:
		return boxNumbers(v)
	case *vector.Fixed[uint32]:
		return boxNumbers(v)
	case *vector.Fixed[uint64]:
		return boxNumbers(v)
	case *vector.Fixed[float32]:
		return boxNumbers(v)
	default:
		return boxNumbers(v.(*vector.Fixed[float64]))
	}
}

func boxNumbers[T vector.Native](v *vector.Fixed[T]) column {
	values := slices.Clone(v.Values)
	return column{boxed: box.Values(values), slice: values}
}
