package toarrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/result/interchange"
)

// sameBytes holds the types whose vectors are Arrow's buffers as they are.
var sameBytes = map[types.Kind]arrow.DataType{
	types.KindUInt8: arrow.PrimitiveTypes.Uint8, types.KindInt8: arrow.PrimitiveTypes.Int8,
	types.KindUInt16: arrow.PrimitiveTypes.Uint16, types.KindInt16: arrow.PrimitiveTypes.Int16,
	types.KindUInt32: arrow.PrimitiveTypes.Uint32, types.KindInt32: arrow.PrimitiveTypes.Int32,
	types.KindUInt64: arrow.PrimitiveTypes.Uint64, types.KindInt64: arrow.PrimitiveTypes.Int64,
	types.KindBFloat16: arrow.PrimitiveTypes.Float32, types.KindFloat32: arrow.PrimitiveTypes.Float32,
	types.KindFloat64: arrow.PrimitiveTypes.Float64, types.KindIPv4: arrow.PrimitiveTypes.Uint32,
	types.KindDate32: arrow.PrimitiveTypes.Date32, types.KindTime: arrow.FixedWidthTypes.Time32s,
}

var (
	unitOfScale = map[int]arrow.TimeUnit{0: arrow.Second, 3: arrow.Millisecond, 6: arrow.Microsecond, 9: arrow.Nanosecond}
	durations   = map[types.Unit]arrow.TimeUnit{
		types.Second: arrow.Second, types.Millisecond: arrow.Millisecond, types.Microsecond: arrow.Microsecond, types.Nanosecond: arrow.Nanosecond,
	}

	nulls = mapping{typ: arrow.Null, nullable: true, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		return newData(arrow.Null, v.Len(), nil), nil
	}}
)

func mapScalar(t *types.Type, options text.Options) (mapping, error) {
	asStored := func(v vector.Vector) []byte { return interchange.Bytes(t, v) }
	if same, ok := sameBytes[t.Kind]; ok {
		return fixed(same, asStored), nil
	}
	switch t.Kind {
	case types.KindNothing:
		return nulls, nil
	case types.KindBool:
		return fixed(arrow.FixedWidthTypes.Boolean, func(v vector.Vector) []byte {
			return bitmap(vector.Values[uint8](nil, v), func(x uint8) bool { return x != 0 })
		}), nil
	case types.KindDate:
		return fixed(arrow.PrimitiveTypes.Date32, func(v vector.Vector) []byte { return view.Bytes(interchange.Integers[int32](v)) }), nil
	case types.KindDateTime, types.KindDateTime64:
		zone, err := text.ZoneOf(t, options.Zone)
		if err != nil {
			return mapping{}, err
		}
		return ticks(&arrow.TimestampType{Unit: unitOfScale[interchange.Scale(t)], TimeZone: zone.Name()}, t, interchange.Scale(t)), nil
	case types.KindTime64:
		scale := max(6, interchange.Scale(t))
		return ticks(&arrow.Time64Type{Unit: unitOfScale[scale]}, t, scale), nil
	case types.KindInterval:
		if unit, ok := durations[t.Unit]; ok {
			return fixed(&arrow.DurationType{Unit: unit}, asStored), nil
		}
		return fixed(arrow.PrimitiveTypes.Int64, asStored), nil
	case types.KindDecimal:
		return decimals(t), nil
	case types.KindUUID: // not by package extensions, which links Parquet and net/http
		uuids := fixed(&arrow.FixedSizeBinaryType{ByteWidth: t.Width()}, asStored)
		uuids.metadata = arrow.NewMetadata([]string{"ARROW:extension:name", "ARROW:extension:metadata"}, []string{"arrow.uuid", ""})
		return uuids, nil
	case types.KindFixedString, types.KindIPv6, types.KindInt128, types.KindInt256, types.KindUInt128, types.KindUInt256:
		return fixed(&arrow.FixedSizeBinaryType{ByteWidth: t.Width()}, asStored), nil
	case types.KindString, types.KindEnum8, types.KindEnum16, types.KindJSON, types.KindAggregateFunction:
		return byteStrings(t, options)
	}
	return mapping{}, interchange.Unmapped("Arrow", t)
}

func fixed(t arrow.DataType, bytesOf func(vector.Vector) []byte) mapping {
	return mapping{typ: t, convert: func(v vector.Vector) (arrow.ArrayData, error) { return newData(t, v.Len(), nil, bytesOf(v)), nil }}
}

func ticks(to arrow.DataType, t *types.Type, scale int) mapping {
	return mapping{typ: to, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		values, err := interchange.Ticks(t, v, scale)
		return newData(to, v.Len(), nil, view.Bytes(values)), err
	}}
}

// decimals have at least 128 bits, since many readers know no narrower ones.
func decimals(t *types.Type) mapping {
	precision, scale := int32(t.Precision), int32(t.Scale)
	var to arrow.DataType = &arrow.Decimal128Type{Precision: precision, Scale: scale}
	if t.Width() == 32 {
		to = &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return fixed(to, func(v vector.Vector) []byte {
		if t.Width() >= 16 {
			return interchange.Bytes(t, v)
		}
		words := make([]int64, 0, 2*v.Len())
		for _, x := range interchange.Integers[int64](v) {
			words = append(words, x, x>>63)
		}
		return view.Bytes(words)
	})
}

func byteStrings(t *types.Type, options text.Options) (mapping, error) {
	to := arrow.BinaryTypes.String
	if t.Kind == types.KindAggregateFunction || t.Kind == types.KindString && !options.ArrowText {
		to = arrow.BinaryTypes.Binary
	}
	convert, err := interchange.StringsOf(t, options)
	return mapping{typ: to, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		strings, err := convert(v)
		if err != nil {
			return nil, err
		}
		offsets, err := narrowOffsets(strings.Offsets)
		return newData(to, v.Len(), nil, offsets, strings.Data), err
	}}, err
}
