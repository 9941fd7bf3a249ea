package fromparquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A primitive is the type of a leaf's values, and the way to read them.
type primitive struct {
	typ *types.Type
	// read fills the first entries of the levels, and returns the values among them.
	read func(file.ColumnChunkReader, levels) (entries int, values vector.Vector, err error)
}

var scales = map[schema.TimeUnitType]int{schema.TimeUnitMillis: 3, schema.TimeUnitMicros: 6, schema.TimeUnitNanos: 9}

func primitiveOf(field *schema.PrimitiveNode) (primitive, error) {
	switch field.PhysicalType() {
	case parquet.Types.Boolean:
		return each(types.Bool, func(x bool) uint8 {
			if x {
				return 1
			}
			return 0
		}), nil
	case parquet.Types.Float:
		return each(types.Float32, func(x float32) float32 { return x }), nil
	case parquet.Types.Double:
		return each(types.Float64, func(x float64) float64 { return x }), nil
	case parquet.Types.Int96:
		return each(types.DateTime64(9, "UTC"), func(x parquet.Int96) int64 { return x.ToTime().UnixNano() }), nil
	case parquet.Types.Int32:
		return integers[int32](field.LogicalType(), types.Int32)
	case parquet.Types.Int64:
		return integers[int64](field.LogicalType(), types.Int64)
	case parquet.Types.ByteArray:
		return byteArrays[parquet.ByteArray](field.LogicalType(), types.String)
	}
	return byteArrays[parquet.FixedLenByteArray](field.LogicalType(), types.FixedString(field.TypeLength()))
}

// converted returns the primitive that is stored as T.
func converted[T parquet.ColumnTypes](t *types.Type, convert func([]T) (vector.Vector, error)) primitive {
	type typedChunk interface {
		ReadBatch(entries int64, values []T, definition, repetition []int16) (int64, int, error)
	}
	return primitive{t, func(chunk file.ColumnChunkReader, l levels) (int, vector.Vector, error) {
		stored := make([]T, len(l.definition))
		entries, count, err := chunk.(typedChunk).ReadBatch(int64(len(stored)), stored, l.definition, l.repetition)
		if err != nil {
			return 0, nil, err
		}
		values, err := convert(stored[:count])
		return int(entries), values, err
	}}
}

// each is converted for values of one width that cannot be refused.
func each[From parquet.ColumnTypes, To vector.Scalar](t *types.Type, convert func(From) To) primitive {
	return converted(t, func(stored []From) (vector.Vector, error) {
		values := make([]To, len(stored))
		for i, x := range stored {
			values[i] = convert(x)
		}
		return vector.Of(values...), nil
	})
}

func integers[T int32 | int64](logical schema.LogicalType, t *types.Type) (_ primitive, err error) {
	switch logical := logical.(type) {
	case schema.IntLogicalType:
		t = types.Integer(logical.IsSigned(), int(logical.BitWidth())/8)
	case schema.DateLogicalType:
		t = types.Date32
	case schema.TimestampLogicalType:
		t = types.DateTime64(scales[logical.TimeUnit()], "UTC")
	case schema.TimeLogicalType:
		t = types.DateTime64(scales[logical.TimeUnit()], "UTC")
	case schema.DecimalLogicalType:
		if t, err = decimalType(logical); err != nil {
			return primitive{}, err
		}
	}
	return converted(t, func(stored []T) (vector.Vector, error) {
		data := make([]byte, 0, len(stored)*t.Width()+8)
		for _, x := range stored { // a narrow type keeps the low bytes
			data = binary.LittleEndian.AppendUint64(data, uint64(x))[:len(data)+t.Width()]
		}
		return vector.New(t).(vector.Raw).FromData(data), nil
	}), nil
}

func decimalType(logical schema.DecimalLogicalType) (*types.Type, error) {
	if int(logical.Precision()) > types.MaxPrecision(32) {
		return nil, errs.Unsupported("a decimal of %d digits", logical.Precision())
	}
	return types.Decimal(int(logical.Precision()), int(logical.Scale())), nil
}

type byteArray interface {
	parquet.ByteArray | parquet.FixedLenByteArray
}

func byteArrays[T byteArray](logical schema.LogicalType, t *types.Type) (primitive, error) {
	switch logical := logical.(type) {
	case schema.UUIDLogicalType:
		return each(types.UUID, func(x T) wide.Uint128 {
			return wide.Uint128{binary.BigEndian.Uint64(x), binary.BigEndian.Uint64(x[8:])}
		}), nil
	case schema.Float16LogicalType:
		return each(types.Float32, func(x T) float32 { return float16.FromLEBytes(x).Float32() }), nil
	case schema.JSONLogicalType:
		return converted(types.JSON, objects[T]), nil
	case schema.DecimalLogicalType:
		t, err := decimalType(logical)
		return converted(t, func(stored []T) (vector.Vector, error) { return decimals(t, stored) }), err
	}
	return converted(t, func(stored []T) (vector.Vector, error) {
		values := vector.OfStrings()
		for _, x := range stored {
			values.Add(x)
		}
		return values, nil
	}), nil
}

func objects[T byteArray](stored []T) (vector.Vector, error) {
	values, parser := vector.New(types.JSON), text.Parser{Zone: calendar.UTC, Seen: text.PathTypes{}}
	for _, x := range stored {
		if err := parser.Parse(values, types.JSON, x); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// decimals reads signed big-endian numbers of any length.
func decimals[T byteArray](t *types.Type, stored []T) (vector.Vector, error) {
	data := make([]byte, len(stored)*t.Width())
	for i, x := range stored {
		sign := byte(0)
		if len(x) > 0 && x[0] >= 0x80 {
			sign = 0xff
		}
		excess := max(0, len(x)-t.Width())
		if bytes.Count(x[:excess], []byte{sign}) < excess {
			return nil, errs.Corrupt("a Parquet decimal has more than its %d digits", t.Precision)
		}
		value := data[i*t.Width() : (i+1)*t.Width()]
		length := copy(value, x[excess:])
		slices.Reverse(value[:length])
		for at := length; at < len(value); at++ {
			value[at] = sign
		}
	}
	return vector.New(t).(vector.Raw).FromData(data), nil
}
