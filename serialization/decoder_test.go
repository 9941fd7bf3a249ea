package serialization

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Package column tests every type on parts that ClickHouse wrote. Here is what those cannot show.

func joined(typeName string, column Column, data []byte) *Decoder {
	column.Type, column.Layout = must(types.Parse(typeName)), Joined
	return NewDecoder(column, block(slices.Grow(data, simd.Slack)))
}

func TestNullFlagsBecomeZeroOrOne(t *testing.T) {
	v := must(joined("Nullable(UInt8)", Column{}, []byte{0, 2, 255, 7, 8, 9}).Decode(nil, 3))
	if got := v.(*vector.Nullable).Nulls; !slices.Equal(got, []uint8{0, 1, 1}) {
		t.Errorf("the flags are %v", got)
	}
}

func TestImpossibleDataIsCorrupt(t *testing.T) {
	const one, two = "0100000000000000", "0200000000000000"
	for _, c := range []struct {
		name, typ, data string
		column          Column
	}{
		{"code beyond the keys", "LowCardinality(String)", one + "0006000000000000" + one + "00" + one + "01", Column{}},
		{"shared keys in a Compact part", "LowCardinality(String)", one + "0001000000000000" + one + "00", Column{}},
		{"chunk beyond the rows", "LowCardinality(String)", one + "0006000000000000" + one + "00" + two + "0000", Column{}},
		{"huge array", "Array(UInt8)", "ffffffffffffffff", Column{}},
		{"many empty strings", "Array(String)", "ffffff7f00000000", Column{}},
		{"huge string", "String", "00000000ff000000", Column{Versions: Versions{StringSizes: true}}},
		{"unknown member", "Variant(String, UInt8)", "0000000000000000" + "02", Column{}},
		{"value after the last row", "UInt8", "01" + "808080808080808040" + "07", Column{Kind: Kind{Sparse: true}}},
		{"defaults beyond the rows", "UInt8", "828080808080808040", Column{Kind: Kind{Sparse: true}}},
		{"bytes left over", "UInt8", "0102", Column{}},
	} {
		if _, err := joined(c.typ, c.column, must(hex.DecodeString(c.data))).Decode(nil, 1); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestStatesEndWhereTheirFunctionSays(t *testing.T) {
	varints := func(*types.Type) (func([]byte) (int, error), error) {
		return func(data []byte) (int, error) {
			if _, n := binary.Uvarint(data); n > 0 {
				return n, nil
			}
			return 0, errs.Corrupt("a state is cut short")
		}, nil
	}
	data := []byte{0x05, 0xac, 0x02, 0x00}
	v := must(joined("AggregateFunction(count)", Column{StateLength: varints}, data).Decode(nil, 3)).(*vector.Strings)
	if !slices.Equal(v.Offsets, []int{0, 1, 3, 4}) || !bytes.Equal(v.Data, data) {
		t.Errorf("the states are %v", v)
	}
	if _, err := joined("AggregateFunction(count)", Column{StateLength: varints}, data).Decode(nil, 4); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("with a state too few: %v", err)
	}
	if _, err := joined("AggregateFunction(count)", Column{}, data).Decode(nil, 3); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("with no way to measure: %v", err)
	}
}

func BenchmarkDecode(b *testing.B) {
	const rows = 8192
	u64 := func(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }
	each := func(value string) []byte { return bytes.Repeat([]byte(value), rows) }
	gaps := binary.AppendUvarint(bytes.Repeat([]byte{31}, rows/32), endOfRun)
	for _, c := range []struct {
		name, typ string
		column    Column
		data      []byte
	}{
		{"fixed", "UInt64", Column{}, each("12345678")},
		{"nullable", "Nullable(UInt8)", Column{}, each("\x00\x01")},
		{"inline", "String", Column{}, each("\x0bhello world")},
		{"sized", "String", Column{Versions: Versions{StringSizes: true}}, append(each(string(u64(5))), each("hello")...)},
		{"FixedString", "FixedString(2)", Column{}, each("ab")},
		{"array", "Array(UInt8)", Column{}, append(each(string(u64(2))), each("ab")...)},
		{"sparse", "UInt8", Column{Kind: Kind{Sparse: true}}, append(gaps, make([]byte, rows/32)...)},
		{"dictionary", "LowCardinality(String)", Column{}, slices.Concat(u64(1), u64(0x600), u64(2), []byte("\x00\x01a"), u64(rows), each("\x01"))},
		{"variant", "Variant(Int8, UInt8)", Column{}, slices.Concat(u64(0), each("\x01"), each("a"))},
	} {
		b.Run(c.name, func(b *testing.B) {
			d, a := joined(c.typ, c.column, c.data), vector.NewArena(nil)
			b.SetBytes(int64(len(c.data)))
			b.ReportAllocs()
			for b.Loop() {
				must(d.Decode(a, rows))
				a.Rewind(vector.Mark{})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
