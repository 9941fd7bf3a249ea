package serialization

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
)

// A type code names a type in binary. It is one byte for the types of plainTypes, and for the
// others one of these bytes and what its comment says. A list is a varint count and the items.
const (
	codeDateTimeIn      = 0x12 // str zone
	codeDateTime64      = 0x13 // u8 scale
	codeDateTime64In    = 0x14 // u8 scale, str zone
	codeFixedString     = 0x16 // varint length
	codeEnum8           = 0x17 // list of str name, u8 value
	codeEnum16          = 0x18 // list of str name, u16 value
	codeDecimal32       = 0x19 // u8 precision, u8 scale; and so the three wider ones
	codeDecimal256      = 0x1c
	codeArray           = 0x1e // type
	codeTuple           = 0x1f // list of type
	codeNamedTuple      = 0x20 // list of str name, type
	codeInterval        = 0x22 // u8 unit
	codeNullable        = 0x23 // type
	codeAggregate       = 0x25 // varint version, str function, list of parameter, list of type
	codeLowCardinality  = 0x26 // type
	codeMap             = 0x27 // type, type
	codeVariant         = 0x2a // list of type
	codeDynamic         = 0x2b // u8 max types
	codeNamed           = 0x2c // str name, such as Point
	codeSimpleAggregate = 0x2e // str function, list of parameter, list of type
	codeNested          = 0x2f // list of str name, type
	codeJSON            = 0x30 // u8 0, varint max paths, u8 max types, lists of typed paths, SKIP and SKIP REGEXP
	codeTime64          = 0x34 // u8 scale
	codeQBit            = 0x36 // type, varint length
)

// A parameter of an aggregate function is one of these bytes and its value.
const (
	parameterUnsigned = 0x01 // varint
	parameterSigned   = 0x02 // zigzag varint
	parameterFloat    = 0x07 // Float64
	parameterString   = 0x0c // str
)

const (
	maxScale       = 9
	maxFixedString = 1<<24 - 1
)

var plainTypes = [...]*types.Type{
	0x00: types.Nothing,
	0x01: types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.UInt128, types.UInt256,
	0x07: types.Int8, types.Int16, types.Int32, types.Int64, types.Int128, types.Int256,
	0x0d: types.Float32, types.Float64, types.Date, types.Date32, types.DateTime,
	0x15: types.String, 0x1d: types.UUID, 0x28: types.IPv4, 0x29: types.IPv6,
	0x2d: types.Bool, 0x31: types.BFloat16, 0x32: types.Time,
}

func plainType(code uint8) *types.Type {
	if int(code) < len(plainTypes) {
		return plainTypes[code]
	}
	return nil
}

func readTypeCode(c *cursor, depth int) *types.Type {
	depth = c.upTo(uint64(depth+1), maxDepth, "the depth of a type")
	code := c.u8()
	if t := plainType(code); t != nil {
		return t
	}
	switch code {
	case codeArray:
		return types.Array(readTypeCode(c, depth))
	case codeNullable:
		return parseType(c, "Nullable("+readTypeCode(c, depth).String()+")")
	case codeLowCardinality:
		return parseType(c, "LowCardinality("+readTypeCode(c, depth).String()+")")
	case codeMap:
		return types.Map(readTypeCode(c, depth), readTypeCode(c, depth))
	case codeTuple, codeNamedTuple:
		return types.NamedTuple(readFieldCodes(c, code == codeNamedTuple, depth))
	case codeNested:
		tuple := types.NamedTuple(readFieldCodes(c, true, depth))
		return parseType(c, "Nested"+strings.TrimPrefix(tuple.String(), "Tuple"))
	case codeVariant:
		_, members := readFieldCodes(c, false, depth)
		return parseType(c, types.Variant(members...).String())
	case codeJSON:
		return readJSONCode(c, depth)
	case codeQBit:
		return parseType(c, "QBit("+readTypeCode(c, depth).String()+", "+strconv.FormatUint(c.varint(), 10)+")")
	case codeAggregate, codeSimpleAggregate:
		return readAggregateCode(c, code, depth)
	}
	return readScalarCode(c, code)
}

func readScalarCode(c *cursor, code uint8) *types.Type {
	small := func(limit int) int { return c.upTo(uint64(c.u8()), limit, "a parameter of a type") }
	switch code {
	case codeDateTimeIn:
		return types.DateTimeIn(string(c.str()))
	case codeDateTime64:
		return types.DateTime64(small(maxScale), "")
	case codeDateTime64In:
		return types.DateTime64(small(maxScale), string(c.str()))
	case codeTime64:
		return types.Time64(small(maxScale))
	case codeFixedString:
		return parseType(c, "FixedString("+strconv.Itoa(c.upTo(c.varint(), maxFixedString, "a length"))+")")
	case codeEnum8, codeEnum16:
		return readEnumCode(c, code)
	case codeDecimal32, codeDecimal32 + 1, codeDecimal32 + 2, codeDecimal256:
		precision := small(types.MaxPrecision(4 << (code - codeDecimal32)))
		return types.Decimal(precision, small(precision))
	case codeInterval:
		return types.Interval(types.Unit(small(int(types.Year))))
	case codeDynamic:
		return types.DynamicOf(small(maxMembers))
	case codeNamed:
		return parseType(c, string(c.str()))
	}
	c.unsupported("the type with code %#02x", code)
	return nil
}

// parseType also serves to check types whose parameters have rules.
func parseType(c *cursor, name string) *types.Type {
	t, err := types.Parse(name)
	if err != nil {
		c.unsupported("the stored type %.200q: %v", name, err)
	}
	return t
}

func readFieldCodes(c *cursor, named bool, depth int) (names []string, fields []*types.Type) {
	for range c.count() {
		if named {
			names = append(names, string(c.str()))
		}
		fields = append(fields, readTypeCode(c, depth))
	}
	return names, fields
}

func readEnumCode(c *cursor, code uint8) *types.Type {
	kind := types.KindEnum8
	if code == codeEnum16 {
		kind = types.KindEnum16
	}
	var members []types.Member
	for range c.count() {
		member := types.Member{Name: string(c.str())}
		if kind == types.KindEnum8 {
			member.Value = int16(int8(c.u8()))
		} else {
			member.Value = int16(binary.LittleEndian.Uint16(c.take(1, 2)))
		}
		members = append(members, member)
	}
	t, err := types.NewEnum(kind, members)
	if err != nil {
		c.corrupt("%v", err)
	}
	return t
}

func readJSONCode(c *cursor, depth int) *types.Type {
	if version := c.u8(); version != 0 {
		c.unsupported("version %d of the code of JSON", version)
	}
	limits := types.Limits{MaxPaths: c.upTo(c.varint(), maxRows, "max_dynamic_paths"), MaxTypes: int(c.u8())}
	paths, pathTypes := readFieldCodes(c, true, depth)
	limits.Skip, limits.SkipRegexp = c.strs(), c.strs()
	return types.JSONOf(limits, paths, pathTypes)
}

func readAggregateCode(c *cursor, code uint8, depth int) *types.Type {
	var function types.Aggregate
	if code == codeAggregate {
		function.Version = c.upTo(c.varint(), math.MaxUint8, "the version of a state")
	}
	function.Name = string(c.str())
	for range c.count() {
		function.Params = append(function.Params, readParameter(c))
	}
	_, args := readFieldCodes(c, false, depth)
	if code == codeAggregate {
		return types.AggregateFunction(function, args...)
	}
	if len(args) != 1 {
		c.corrupt("a SimpleAggregateFunction has %d arguments", len(args))
	}
	return parseType(c, types.SimpleAggregateFunction(function, args[0]).String())
}

func readParameter(c *cursor) string {
	switch kind := c.u8(); kind {
	case parameterUnsigned:
		return strconv.FormatUint(c.varint(), 10)
	case parameterSigned:
		zigzag := c.varint()
		return strconv.FormatInt(int64(zigzag>>1)^-int64(zigzag&1), 10)
	case parameterFloat:
		text := strconv.FormatFloat(math.Float64frombits(c.u64()), 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += "."
		}
		return text
	case parameterString:
		return lex.QuoteString(string(c.str()))
	default:
		c.unsupported("a parameter of kind %#02x in the type of a Dynamic value", kind)
		return ""
	}
}
