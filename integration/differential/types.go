package differential

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A kind is a set of types that the same functions take, Nullable and LowCardinality or not.
type kind string

const (
	kindInt      kind = "Int" // of up to 64 bits
	kindWide     kind = "Wide"
	kindFloat    kind = "Float"
	kindDecimal  kind = "Dec"
	kindString   kind = "Str"
	kindDate     kind = "Date"
	kindTime     kind = "Time"
	kindBool     kind = "Bool"
	kindAtom     kind = "Atom" // compared, but not computed with
	kindInts     kind = "Ints"
	kindStrings  kind = "Strs"
	kindArray    kind = "Array"
	kindMap      kind = "Map"
	kindState    kind = "State"
	kindOddFloat kind = "OddFloat" // NaN, 0 or -0, of which no column need have any
	kindOpaque   kind = "Opaque"   // only shown
)

// A dataType is a column's type, with a source of values.
type dataType struct {
	name    string
	kind    kind
	value   func(dice) string // in the quoted text format, which for a scalar is also SQL
	scalar  bool
	codecs  string
	members []member
}

// A member is a part of a composite value.
type member struct {
	format string // takes the value
	of     dataType
}

const (
	generalCodecs = "NONE|LZ4|LZ4HC(3)|ZSTD(1)|LZ4, ZSTD"
	integerCodecs = generalCodecs + "|Delta, LZ4|DoubleDelta|T64, ZSTD|T64('bit')|GCD, LZ4"
	floatCodecs   = generalCodecs + "|Gorilla|FPC|Delta, ZSTD"
)

func scalar(name string, k kind, codecs string, value func(dice) string) dataType {
	return dataType{name: name, kind: k, value: value, scalar: true, codecs: codecs}
}

func among(choices string) func(dice) string {
	return func(d dice) string { return d.choose(choices) }
}

func integer(name, edges string) dataType {
	return scalar(name, kindInt, integerCodecs, func(d dice) string {
		switch {
		case d.oneIn(7):
			return d.choose(edges)
		case name[0] == 'I' && d.oneIn(3):
			return strconv.Itoa(-d.IntN(20))
		}
		return strconv.Itoa(d.IntN(pick(d, []int{4, 20, 128})))
	})
}

// quarters add up exactly, in any order.
func quarters(d dice) string { return strconv.FormatFloat(float64(d.between(-40, 90))/4, 'f', 2, 64) }

func float(name string) dataType {
	return scalar(name, kindFloat, floatCodecs, func(d dice) string {
		if d.oneIn(6) {
			return d.choose("nan|nan|inf|-inf|0.|-0.|65536.")
		}
		return quarters(d)
	})
}

func moment(name string, k kind, layout, edges string) dataType {
	return scalar(name, k, integerCodecs, func(d dice) string {
		if d.oneIn(12) {
			return "'" + d.choose(edges) + "'"
		}
		step := pick(d, []time.Duration{250 * time.Millisecond, 30 * time.Minute, 24 * time.Hour, 233 * time.Hour})
		start := time.Date(2024, pick(d, []time.Month{time.January, time.April}), 1, 0, 0, 0, 0, time.UTC)
		return "'" + start.Add(step*time.Duration(d.between(-50, 50))).Format(layout) + "'"
	})
}

func words(d dice) string {
	const vocabulary = "|a|b|ab|abc|Ab|ash|ashen|birch|élm|ещё|fir_1|50%|12|-3|2024-01-01|x.y/z"
	text := d.choose(vocabulary)
	for d.oneIn(3) {
		text += d.choose(" |,|-|") + d.choose(vocabulary)
	}
	if d.oneIn(25) {
		text = strings.Repeat(text+" ", 20)
	}
	return "'" + text + "'"
}

var (
	uint8Type  = integer("UInt8", "0|255|128")
	uint32Type = integer("UInt32", "0|4294967295|65536")
	int64Type  = integer("Int64", "-9223372036854775807|9223372036854775807|4294967296")
	stringType = scalar("String", kindString, generalCodecs, words)
	timeType   = moment("DateTime", kindTime, time.DateTime, "2000-02-29 23:59:59|2038-01-19 03:14:08")

	commonTypes = []dataType{
		uint8Type, uint32Type, int64Type, stringType, stringType, stringType, stringType,
		integer("UInt16", "0|65535|256"),
		integer("UInt64", "0|18446744073709551615|9223372036854775808"),
		integer("Int8", "-128|127"),
		integer("Int16", "-32768|32767|-199"),
		integer("Int32", "-2147483648|2147483647|1000"),
		float("Float32"), float("Float64"),
		moment("Date", kindDate, time.DateOnly, "2000-02-29|2099-12-31|2024-12-30"),
		timeType,
	}
	rareTypes = []dataType{
		scalar("Int128", kindWide, generalCodecs, among("0|1|-1|7|100|-9223372036854775808|18446744073709551615")),
		scalar("UInt256", kindWide, generalCodecs, among("0|1|2|7|100|18446744073709551615")),
		scalar("Decimal(9, 2)", kindDecimal, integerCodecs, quarters),
		scalar("Decimal(18, 4)", kindDecimal, integerCodecs, quarters),
		scalar("Decimal(38, 6)", kindDecimal, generalCodecs, quarters),
		scalar("Bool", kindBool, generalCodecs, among("true|false")),
		moment("Date32", kindDate, time.DateOnly, "2000-02-29|2099-12-31|1999-01-03"),
		moment("DateTime('Europe/Berlin')", kindTime, time.DateTime, "2024-03-31 03:00:00|2024-10-27 03:30:00"),
		moment("DateTime64(3)", kindTime, time.DateTime+".000", "2000-02-29 23:59:59.999|2038-01-19 03:14:08.001"),
		moment("DateTime64(6, 'Asia/Kolkata')", kindTime, time.DateTime+".000", "2024-01-01 05:29:59.999999"),
		scalar("FixedString(3)", kindAtom, generalCodecs, among("''|'a'|'ab'|'abc'|'b'|'zzz'")),
		scalar("Enum8('low' = -1, 'none' = 0, 'high' = 5)", kindAtom, integerCodecs, among("'low'|'none'|'high'")),
		scalar("IPv4", kindAtom, generalCodecs, among("'0.0.0.0'|'10.0.0.1'|'10.0.1.0'|'192.0.2.7'|'255.255.255.255'")),
		scalar("IPv6", kindAtom, generalCodecs, among("'::'|'::1'|'2001:db8::1'|'2001:db8:1::'|'::ffff:192.0.2.7'")),
		scalar("UUID", kindAtom, generalCodecs, func(d dice) string {
			return fmt.Sprintf("'%08x-0000-0000-%04x-%012x'", d.IntN(3)<<30, d.IntN(3)<<14, d.IntN(3))
		}),
	}
)

// randomScalar returns a scalar type, at times in Nullable, LowCardinality or both.
func randomScalar(d dice) dataType {
	t := pick(d, commonTypes)
	if d.oneIn(3) {
		t = pick(d, rareTypes)
	}
	coded := t.kind == kindString && d.oneIn(2) || (t.kind == kindInt || t.kind == kindDate) && d.oneIn(8)
	if d.oneIn(4) {
		t = nullable(t)
	}
	if coded {
		t.name, t.codecs = "LowCardinality("+t.name+")", generalCodecs
	}
	return t
}

func nullable(t dataType) dataType {
	value := t.value
	t.name = "Nullable(" + t.name + ")"
	t.value = func(d dice) string {
		if d.oneIn(4) {
			return "NULL"
		}
		return value(d)
	}
	return t
}

func (t dataType) isNullable() bool { return t.scalar && strings.Contains(t.name, "Nullable") }
