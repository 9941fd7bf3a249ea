package govalue

import (
	"encoding/binary"
	"math"
	"math/big"
	"net"
	"reflect"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// An element converts single values to the Go type that they have inside arrays, maps and tuples.
type element struct {
	typ reflect.Type
	// set stores row i of a vector in any encoding in target, which has the type typ.
	set func(target reflect.Value, v vector.Vector, i int)
}

func elementOf[T any](value func(v vector.Vector, i int) T) element {
	return element{reflect.TypeFor[T](), func(target reflect.Value, v vector.Vector, i int) {
		*target.Addr().Interface().(*T) = value(v, i)
	}}
}

func (e element) value(v vector.Vector, i int) any {
	target := reflect.New(e.typ).Elem()
	e.set(target, v, i)
	return target.Interface()
}

// loose converts a whole column. There a big integer is no pointer.
func (e element) loose(_ *vector.Arena, v vector.Vector) column {
	values := make([]any, v.Len())
	for i := range values {
		values[i] = e.value(v, i)
		if number, ok := values[i].(*big.Int); ok && e.typ.Kind() == reflect.Pointer {
			values[i] = *number
		}
	}
	return column{loose: values}
}

var natives = map[types.Kind]element{
	types.KindInt8: elementOf(vector.At[int8]), types.KindUInt8: elementOf(vector.At[uint8]),
	types.KindInt16: elementOf(vector.At[int16]), types.KindUInt16: elementOf(vector.At[uint16]),
	types.KindInt32: elementOf(vector.At[int32]), types.KindUInt32: elementOf(vector.At[uint32]),
	types.KindInt64: elementOf(vector.At[int64]), types.KindUInt64: elementOf(vector.At[uint64]),
	types.KindFloat32: elementOf(vector.At[float32]), types.KindFloat64: elementOf(vector.At[float64]),
}

// scalar returns the element of a type that holds no other.
func (o Options) scalar(t *types.Type) (element, error) {
	switch {
	case t.Kind == types.KindNothing:
		return elementOf(func(vector.Vector, int) any { return nil }), nil
	case t.Kind == types.KindBool:
		return elementOf(func(v vector.Vector, i int) bool { return vector.At[uint8](v, i) != 0 }), nil
	case t.IsNative():
		return natives[t.Storage().Kind], nil
	case t.IsInteger():
		return elementOf(bigAt), nil
	case t.Kind == types.KindDecimal:
		return elementOf(func(v vector.Vector, i int) decimal.Decimal {
			return decimal.NewFromBigInt(bigAt(v, i), -int32(t.Scale))
		}), nil
	case t.IsString():
		return elementOf(func(v vector.Vector, i int) string { return string(vector.StringAt(v, i)) }), nil
	case t.IsEnum():
		return asText(t)
	case t.IsDate() || t.IsDateTime():
		zone, err := text.ZoneOf(t, o.Zone)
		return elementOf(instant(t, zone)), err
	case t.IsTime():
		tick := time.Duration(math.Pow10(9 - t.Scale))
		return elementOf(func(v vector.Vector, i int) time.Duration { return time.Duration(integerAt(v, i)) * tick }), nil
	case t.Kind == types.KindInterval:
		return elementOf(func(v vector.Vector, i int) string { return interval(integerAt(v, i), t.Unit) }), nil
	case t.Kind == types.KindUUID:
		return elementOf(func(v vector.Vector, i int) uuid.UUID {
			id := vector.At[wide.Uint128](v, i)
			return uuid.UUID(bigEndian(id[0], id[1]))
		}), nil
	case t.Kind == types.KindIPv4:
		return elementOf(func(v vector.Vector, i int) net.IP {
			return binary.BigEndian.AppendUint32(nil, vector.At[uint32](v, i))
		}), nil
	}
	return elementOf(func(v vector.Vector, i int) net.IP {
		address := vector.At[wide.Uint128](v, i)
		return bigEndian(address[1], address[0])
	}), nil
}

func asText(t *types.Type) (element, error) {
	write, err := text.NewWriter(t, text.Plain, calendar.UTC)
	return elementOf(func(v vector.Vector, i int) string { return string(write(nil, v, i)) }), err
}

func bigEndian(high, low uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, high), low)
}

func interval(count int64, unit types.Unit) string {
	spelled := strconv.FormatInt(count, 10) + " " + unit.String()
	if count > 1 {
		spelled += "s"
	}
	return spelled
}

func instant(t *types.Type, zone *calendar.Zone) func(vector.Vector, int) time.Time {
	if t.IsDate() {
		return func(v vector.Vector, i int) time.Time {
			return time.Date(1970, time.January, 1+int(integerAt(v, i)), 0, 0, 0, 0, zone.Location)
		}
	}
	perSecond := int64(math.Pow10(t.Scale))
	return func(v vector.Vector, i int) time.Time {
		ticks := integerAt(v, i)
		return time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).In(zone.Location)
	}
}

// integerAt returns an integer that int64 holds.
func integerAt(v vector.Vector, i int) int64 {
	v, i = vector.Locate(v, i)
	switch v := v.(type) {
	case *vector.Fixed[int8]:
		return int64(v.Values[i])
	case *vector.Fixed[int16]:
		return int64(v.Values[i])
	case *vector.Fixed[int32]:
		return int64(v.Values[i])
	case *vector.Fixed[uint8]:
		return int64(v.Values[i])
	case *vector.Fixed[uint16]:
		return int64(v.Values[i])
	case *vector.Fixed[uint32]:
		return int64(v.Values[i])
	default:
		return vector.At[int64](v, i)
	}
}

func bigAt(v vector.Vector, i int) *big.Int {
	v, i = vector.Locate(v, i)
	switch v := v.(type) {
	case *vector.Fixed[wide.Int128]:
		return wide.ToBig(v.Values[i])
	case *vector.Fixed[wide.Uint128]:
		return wide.ToBig(v.Values[i])
	case *vector.Fixed[wide.Int256]:
		return wide.ToBig(v.Values[i])
	case *vector.Fixed[wide.Uint256]:
		return wide.ToBig(v.Values[i])
	default:
		return big.NewInt(integerAt(v, i))
	}
}
