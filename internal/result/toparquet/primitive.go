package toparquet

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/interchange"
)

// writeValues writes a flat vector without NULLs to a leaf's chunk.
type writeValues func(file.ColumnChunkWriter, vector.Vector, levels) error

// A primitive is the form that a type has as a leaf.
type primitive struct {
	logical  schema.LogicalType
	physical parquet.Type
	width    int // of a FixedLenByteArray
	write    writeValues
}

var (
	unannotated = schema.NoLogicalType{}
	timeUnits   = map[int]schema.TimeUnitType{3: schema.TimeUnitMillis, 6: schema.TimeUnitMicros, 9: schema.TimeUnitNanos}
)

func primitiveOf(t *types.Type, options text.Options, notText *atomic.Bool) (primitive, error) {
	switch t.Kind {
	case types.KindNothing:
		return stored(schema.NullLogicalType{}, func(vector.Vector) []int32 { return nil }), nil
	case types.KindBool:
		return stored(unannotated, booleans), nil
	case types.KindFloat32, types.KindBFloat16:
		return stored(unannotated, func(v vector.Vector) []float32 { return vector.Values[float32](nil, v) }), nil
	case types.KindFloat64:
		return stored(unannotated, func(v vector.Vector) []float64 { return vector.Values[float64](nil, v) }), nil
	case types.KindDate, types.KindDate32:
		return integers(schema.DateLogicalType{}, 4), nil
	case types.KindDateTime, types.KindDateTime64:
		scale := max(3, interchange.Scale(t))
		return checked(schema.NewTimestampLogicalType(true, timeUnits[scale]), func(v vector.Vector) ([]int64, error) {
			return interchange.Ticks(t, v, scale)
		}), nil
	case types.KindTime, types.KindTime64:
		return timesOfDay(t), nil
	case types.KindDecimal:
		return decimals(t), nil
	case types.KindUUID:
		return fixedBytes(schema.UUIDLogicalType{}, t), nil
	case types.KindFixedString, types.KindIPv6, types.KindInt128, types.KindInt256, types.KindUInt128, types.KindUInt256:
		return fixedBytes(unannotated, t), nil
	case types.KindString, types.KindEnum8, types.KindEnum16, types.KindJSON, types.KindAggregateFunction:
		return byteArrays(t, options, notText)
	case types.KindVariant, types.KindDynamic:
		return primitive{}, interchange.Unmapped("Parquet", t)
	}
	return integers(schema.NewIntLogicalType(int8(8*t.Width()), t.Storage().IsSigned()), t.Width()), nil
}

// checked returns the primitive whose physical type is T, to which not every value can be converted.
func checked[T parquet.ColumnTypes](logical schema.LogicalType, convert func(vector.Vector) ([]T, error)) primitive {
	type typedChunk interface {
		WriteBatch(values []T, definition, repetition []int16) (int64, error)
	}
	return primitive{logical, parquet.GetColumnType[T](), -1, func(chunk file.ColumnChunkWriter, v vector.Vector, l levels) error {
		values, err := convert(v)
		if err == nil {
			_, err = chunk.(typedChunk).WriteBatch(values, l.definition, l.repetition)
		}
		return err
	}}
}

// stored is checked for a conversion that cannot fail.
func stored[T parquet.ColumnTypes](logical schema.LogicalType, convert func(vector.Vector) []T) primitive {
	return checked(logical, func(v vector.Vector) ([]T, error) { return convert(v), nil })
}

func integers(logical schema.LogicalType, width int) primitive {
	if width <= 4 {
		return stored(logical, interchange.Integers[int32])
	}
	return stored(logical, interchange.Integers[int64])
}

func booleans(v vector.Vector) []bool {
	values := make([]bool, v.Len())
	for i, x := range vector.Values[uint8](nil, v) {
		values[i] = x != 0
	}
	return values
}

func timesOfDay(t *types.Type) primitive {
	scale := max(6, interchange.Scale(t))
	day := 24 * 60 * 60 * int64(math.Pow10(scale))
	return checked(schema.NewTimeLogicalType(false, timeUnits[scale]), func(v vector.Vector) ([]int64, error) {
		ticks, err := interchange.Ticks(t, v, scale)
		if i := slices.IndexFunc(ticks, func(x int64) bool { return x < 0 || x >= day }); i >= 0 {
			err = fmt.Errorf("%s is no time of day, as Parquet's times are; cast it to a number", text.Excerpt(t, v, i, calendar.UTC))
		}
		return ticks, err
	})
}

func decimals(t *types.Type) primitive {
	logical := schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
	if t.Width() <= 8 {
		return integers(logical, t.Width())
	}
	return cutEvery(t.Width(), logical, func(v vector.Vector) []byte { return interchange.Reversed(interchange.Bytes(t, v), t.Width()) })
}

func fixedBytes(logical schema.LogicalType, t *types.Type) primitive {
	return cutEvery(t.Width(), logical, func(v vector.Vector) []byte { return interchange.Bytes(t, v) })
}

func cutEvery(width int, logical schema.LogicalType, bytesOf func(vector.Vector) []byte) primitive {
	p := stored(logical, func(v vector.Vector) []parquet.FixedLenByteArray {
		data, values := bytesOf(v), make([]parquet.FixedLenByteArray, v.Len())
		for i := range values {
			values[i] = data[i*width : (i+1)*width]
		}
		return values
	})
	p.width = width
	return p
}

func byteArrays(t *types.Type, options text.Options, notText *atomic.Bool) (primitive, error) {
	var logical schema.LogicalType = schema.StringLogicalType{}
	switch {
	case t.Kind == types.KindJSON:
		logical = schema.JSONLogicalType{}
	case t.IsEnum():
		logical = schema.EnumLogicalType{}
	case t.Kind == types.KindAggregateFunction || !options.ParquetText:
		logical = unannotated
	}
	convert, err := interchange.StringsOf(t, options)
	return checked(logical, func(v vector.Vector) ([]parquet.ByteArray, error) {
		strings, err := convert(v)
		if err != nil {
			return nil, err
		}
		if !notText.Load() && !isText(strings) {
			notText.Store(true)
		}
		values := make([]parquet.ByteArray, strings.Len())
		for i := range values {
			values[i] = strings.At(i)
		}
		return values, nil
	}), err
}

// isText reports whether every string is UTF-8: they are together, and none starts inside a character.
func isText(strings *vector.Strings) bool {
	data := strings.Data
	return utf8.Valid(data) && !slices.ContainsFunc(strings.Offsets, func(at int) bool { return at < len(data) && !utf8.RuneStart(data[at]) })
}
