package text

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func scalarWriter[T vector.Scalar](write func([]byte, T) []byte) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte { return write(dst, vector.At[T](v, i)) }
}

func writeSigned[T vector.Signed](dst []byte, v vector.Vector, i int) []byte {
	return appendSigned(dst, int64(vector.At[T](v, i)))
}

func writeUnsigned[T vector.Unsigned](dst []byte, v vector.Vector, i int) []byte {
	return appendUnsigned(dst, uint64(vector.At[T](v, i)))
}

func (m *writerMaker) number(t *types.Type, style Style) Writer {
	var quoted bool
	switch {
	case t.Kind == types.KindDecimal:
		quoted = m.QuoteDecimals
	case t.IsFloat():
		quoted = m.QuoteLargeFloats && t.Width() == 8
	default:
		quoted = m.QuoteLargeIntegers && t.Width() >= 8
	}
	if style == JSON && quoted {
		return m.quotedNumber(t)
	}
	return m.bareNumber(t, style)
}

func (m *writerMaker) quotedNumber(t *types.Type) Writer {
	if m.QuoteDenormals {
		return inQuotes(m.bareNumber(t, Plain), JSON)
	}
	return inQuotes(m.bareNumber(t, JSON), JSON)
}

func (m *writerMaker) bareNumber(t *types.Type, style Style) Writer {
	switch {
	case t.Kind == types.KindBool:
		return scalarWriter(func(dst []byte, x uint8) []byte { return strconv.AppendBool(dst, x != 0) })
	case t.Kind == types.KindFloat64:
		return floatWriter[float64](64, style, m.QuoteDenormals)
	case t.IsFloat():
		return floatWriter[float32](32, style, m.QuoteDenormals)
	}
	write := integerWriter(t.Storage())
	if t.Scale == 0 {
		return write
	}
	return func(dst []byte, v vector.Vector, i int) []byte {
		return placePoint(write(dst, v, i), len(dst), t.Scale, m.TrailingZeros)
	}
}

func integerWriter(t *types.Type) Writer {
	switch t.Kind {
	case types.KindUInt8:
		return writeUnsigned[uint8]
	case types.KindUInt16:
		return writeUnsigned[uint16]
	case types.KindUInt32:
		return writeUnsigned[uint32]
	case types.KindUInt64:
		return writeUnsigned[uint64]
	case types.KindInt8:
		return writeSigned[int8]
	case types.KindInt16:
		return writeSigned[int16]
	case types.KindInt32:
		return writeSigned[int32]
	case types.KindInt64:
		return writeSigned[int64]
	case types.KindUInt128:
		return scalarWriter(wide.Append[wide.Uint128])
	case types.KindUInt256:
		return scalarWriter(wide.Append[wide.Uint256])
	case types.KindInt128:
		return scalarWriter(wide.Append[wide.Int128])
	default:
		return scalarWriter(wide.Append[wide.Int256])
	}
}

// placePoint turns the integer at dst[start:] into a decimal.
func placePoint(dst []byte, start, scale int, trailingZeros bool) []byte {
	if dst[start] == '-' {
		start++
	}
	if missing := scale + 1 - (len(dst) - start); missing > 0 {
		dst = append(dst, make([]byte, missing)...)
		copy(dst[start+missing:], dst[start:])
		for i := range missing {
			dst[start+i] = '0'
		}
	}
	point := len(dst) - scale
	for !trailingZeros && len(dst) > point && dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	if len(dst) > point {
		dst = append(dst, 0)
		copy(dst[point+1:], dst[point:])
		dst[point] = '.'
	}
	return dst
}

func floatWriter[T vector.Float](bits int, style Style, quoteDenormals bool) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte {
		x := float64(vector.At[T](v, i))
		if style == JSON && (math.IsNaN(x) || math.IsInf(x, 0)) {
			if quoteDenormals {
				return append(AppendFloat(append(dst, '"'), x, bits), '"')
			}
			return append(dst, "null"...)
		}
		return AppendFloat(dst, x, bits)
	}
}

// AppendFloat appends the shortest text that reads back as the same float of 32 or 64 bits.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	size, least, limit := math.Abs(x), 1e-6, 1e21
	if bits == 32 {
		least, limit = float64(float32(least)), float64(float32(limit))
	}
	switch {
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case 1 <= size && size < 1<<24 && x == math.Trunc(x):
		return strconv.AppendInt(dst, int64(x), 10)
	case bits == 64 && least <= size && size < 1e9 && float64(int64(size*1e6+0.5))/1e6 == size:
		return appendMillionths(dst, x < 0, int64(size*1e6+0.5))
	case size == 0 || least <= size && size < limit:
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, bits)
	sign := bytes.LastIndexByte(dst, 'e') + 1
	exponent := bytes.TrimLeft(dst[sign+1:], "0")
	if dst[sign] == '-' {
		sign++
	}
	return append(dst[:sign], exponent...)
}

// enumWriter writes the number of a value that has no name.
func enumWriter[T int8 | int16](enum *types.Enum, style Style) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte {
		value := int16(vector.At[T](v, i))
		name, ok := enum.Name(value)
		if !ok {
			name = strconv.Itoa(int(value))
		}
		return AppendString(dst, []byte(name), style)
	}
}

// instant returns the writer of a time as ISO 8601 in UTC, or as seconds since 1970.
func (m *writerMaker) instant(t *types.Type) Writer {
	write := func(dst []byte, ticks int64) []byte {
		start := len(dst)
		if m.DateTimeFormat == "unix_timestamp" {
			return placePoint(appendSigned(dst, ticks), start, t.Scale, true)
		}
		dst = AppendDateTime(dst, ticks, t.Scale, calendar.UTC)
		dst[start+len("YYYY-MM-DD")] = 'T'
		return append(dst, 'Z')
	}
	if t.Kind == types.KindDateTime64 {
		return scalarWriter(write)
	}
	return scalarWriter(func(dst []byte, at uint32) []byte { return write(dst, int64(at)) })
}

// word returns the writer of a date, a time or an address.
func (m *writerMaker) word(t *types.Type) Writer {
	zone, err := ZoneOf(t, m.Zone)
	if err != nil {
		m.err = err
	}
	switch t.Kind {
	case types.KindDate:
		return scalarWriter(func(dst []byte, days uint16) []byte { return AppendDate(dst, int64(days)) })
	case types.KindDate32:
		return scalarWriter(func(dst []byte, days int32) []byte { return AppendDate(dst, int64(days)) })
	case types.KindDateTime:
		return scalarWriter(func(dst []byte, at uint32) []byte { return AppendDateTime(dst, int64(at), 0, zone) })
	case types.KindDateTime64:
		return scalarWriter(func(dst []byte, at int64) []byte { return AppendDateTime(dst, at, t.Scale, zone) })
	case types.KindTime:
		return scalarWriter(func(dst []byte, seconds int32) []byte { return AppendTime(dst, int64(seconds), 0) })
	case types.KindTime64:
		return scalarWriter(func(dst []byte, ticks int64) []byte { return AppendTime(dst, ticks, t.Scale) })
	case types.KindUUID:
		return scalarWriter(AppendUUID)
	case types.KindIPv4:
		return scalarWriter(AppendIPv4)
	default:
		return scalarWriter(AppendIPv6)
	}
}

// appendMillionths is AppendFloat for a float that came from a short decimal. No other of up to 15 digits gives the same float.
func appendMillionths(dst []byte, negative bool, millionths int64) []byte {
	if negative {
		dst = append(dst, '-')
	}
	dst = AppendPadded(dst, millionths/1e6, 1)
	fraction := eightDigits(uint64(millionths) % 1e6)
	if fraction == 0 {
		return dst
	}
	dst = appendDigits(append(dst, '.'), fraction, 6)
	return dst[:len(dst)-bits.LeadingZeros64(fraction)/8]
}
