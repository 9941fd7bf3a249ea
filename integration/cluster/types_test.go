package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const someUUID = "'00112233-4455-6677-8899-aabbccddeeff'"

// scalars has a value of each type that holds no other.
var scalars = [][2]string{
	{"Int8", "-128"}, {"Int16", "-32768"}, {"Int32", "-2147483648"}, {"Int64", "-9223372036854775808"},
	{"UInt8", "255"}, {"UInt16", "65535"}, {"UInt32", "4294967295"}, {"UInt64", "18446744073709551615"},
	{"Int128", "-170141183460469231731687303715884105728"}, {"UInt128", "340282366920938463463374607431768211455"},
	{"Int256", "-340282366920938463463374607431768211456"}, {"UInt256", "340282366920938463463374607431768211456"},
	{"BFloat16", "1.5"}, {"Float32", "0.1"}, {"Float64", "-1e300"}, {"Bool", "true"},
	{"String", `'é\0\xff'`}, {"FixedString(3)", "'a'"}, {"Enum8('a' = -1, 'b' = 2)", "'b'"}, {"Enum16('a' = 0, 'b' = 1000)", "'b'"},
	{"Decimal(9, 2)", "1.50"}, {"Decimal(18, 0)", "-100"}, {"Decimal(38, 10)", "-0.0000000001"}, {"Decimal(76, 20)", "12345678901234567890123.5"},
	{"UUID", someUUID}, {"IPv4", "'1.2.3.4'"}, {"IPv6", "'2001:db8::1'"},
	{"Date", "'2149-06-06'"}, {"Date32", "'1900-01-01'"}, {"DateTime", "'2106-02-07 06:28:15'"},
	{"DateTime64(3)", "'1960-01-02 03:04:05.678'"}, {"DateTime64(9, 'Asia/Tokyo')", "'2024-01-02 03:04:05.123456789'"},
	{"Time", "'-01:30:00'"}, {"Time64(6)", "'12:00:00.000001'"},
}

var composites = [][2]string{
	{"Nullable(DateTime('Asia/Tokyo'))", "'2024-01-02 03:04:05'"},
	{"LowCardinality(String)", "'a'"}, {"LowCardinality(UInt16)", "7"}, {"LowCardinality(Date)", "'2024-01-02'"},
	{"Array(LowCardinality(Nullable(String)))", "['a', NULL]"}, {"SimpleAggregateFunction(sum, UInt64)", "3"},
	{"Array(Array(Int32))", "[[1], [], [2, 3]]"}, {"Array(Map(String, UInt8))", "[{'a': 1}, {}]"},
	{"Map(String, String)", "{'a': 'x', 'a': 'y', 'b': ''}"}, {"Map(LowCardinality(String), Array(Nullable(Int8)))", "{'a': [1, NULL]}"},
	{"Map(UUID, Decimal(9, 2))", "{" + someUUID + ": 1.5}"}, {"Map(Date, Map(UInt8, Bool))", "{'2024-01-02': {1: true}}"},
	{"Tuple(UInt8, Nullable(String), Array(Date))", "(1, 'a', ['2024-01-02'])"}, {"Tuple(UUID, Decimal(9, 2), IPv4)", "(" + someUUID + ", 1.5, '1.2.3.4')"},
	{"Tuple(n UInt8, inner Tuple(s Nullable(String)))", "(1, ('a'))"}, {"Array(Tuple(n UInt8, s String))", "[(1, 'a')]"},
	{"Array(Tuple(UInt8, String))", "[(1, 'a')]"}, {"QBit(Float32, 2)", "[1, 2]"},
}

// everyType returns the script of a table t, and the number of its columns c0, c1 and so on.
func everyType(columns [][2]string) (script string, count int) {
	columns = slices.Clone(columns)
	for _, c := range scalars {
		name, value := c[0], c[1]
		columns = append(columns, c, [2]string{"Nullable(" + name + ")", value},
			[2]string{"Array(" + name + ")", "[" + value + "]"}, [2]string{"Array(Nullable(" + name + "))", "[" + value + ", NULL]"})
	}
	var definitions, values []string
	for i, c := range columns {
		definitions, values = append(definitions, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1])
	}
	// The second row has each type's default: zero, NULL or empty.
	return fmt.Sprintf("CREATE TABLE t (id UInt8, %s) ORDER BY id; INSERT INTO t (id) SELECT 2; INSERT INTO t VALUES (1, %s)",
		strings.Join(definitions, ", "), strings.Join(values, ", ")), len(columns)
}

func TestEveryStoredType(t *testing.T) {
	script, count := everyType(composites)
	d := start(t, script)
	for i := range count {
		d.agree(t, fmt.Sprintf("SELECT c%d FROM t ORDER BY id", i))
	}
	for _, computed := range []string{"1 = 1", "NULL", "[]", "[NULL]", "INTERVAL 1 DAY", "INTERVAL 3 MONTH", "INTERVAL -2 SECOND", "nan", "sum(id) FROM t"} {
		d.agree(t, "SELECT "+computed)
	}
}

func TestExceptionsAmongTypes(t *testing.T) {
	start(t, "").differ(t, []exception{
		// These types would need clickhouse-go's own modules.
		{"SELECT (1, 2)::Point", nil, "[2]float64([1 2])", "orb.Point([1 2])"},
		{"SELECT [(1, 2)]::Ring", nil, "[][2]float64{[2]float64([1 2])}", "orb.Ring{orb.Point([1 2])}"},
		{"SELECT 'a'::String::Variant(String, UInt8)", nil, "string(a)", "chcol.Variant"},
		{"SELECT 'a'::String::Dynamic", nil, "string(a)", "chcol.Variant"},
		{`SELECT '{"a": {"b": 1}}'::JSON`, nil, "map[string]interface {}{string(a.b): int64(1)}", "&chcol.JSON"},

		// Here clickhouse-go fails or is wrong.
		{"SELECT CAST('a', 'LowCardinality(Nullable(String))')", nil, "string(a)", "&string(a)"},
		{"SELECT CAST(1, 'SimpleAggregateFunction(max, Nullable(UInt8))')", nil, "uint8(1)", "&uint8(1)"},
		{"SELECT toDateTime64('2299-01-01', 0)", nil, "2299-01-01T00:00:00Z UTC", "1714-06-13T00:25:26.290448384Z UTC"},
		{"SELECT tuple(toInt128(1))", nil, "[]interface {}{&big.Int(1)}", "nil"},
		{"SELECT map(toIPv4('1.2.3.4'), 1)", nil, "map[string]uint8{string(1.2.3.4): uint8(1)}", fails("unsupported column type")},
		{"SELECT tuple()", nil, "[]interface {}{}", fails("unsupported column type")},
		{"SELECT countState()", nil, "[]uint8{uint8(1)}", fails("unsupported column type")},
	})
}
