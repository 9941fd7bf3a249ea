package subcolumn

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

// Package column compares the values of subcolumns with ClickHouse's.

const limited = "JSON(max_dynamic_types=10, max_dynamic_paths=100, `a.b` Nullable(Int8), t Array(Int8))"

// The types are those that ClickHouse gives; "" stands for an unknown name.
var cases = [][3]string{
	{"String", "size", "UInt64"},
	{"LowCardinality(String)", "size", ""},
	{"LowCardinality(Nullable(String))", "null", ""},
	{"Nullable(String)", "size", "Nullable(UInt64)"},
	{"Array(Array(Nullable(Int8)))", "size1", "Array(UInt64)"},
	{"Array(Array(Nullable(Int8)))", "null", "Array(Array(UInt8))"},
	{"Array(Int8)", "size1", ""},
	{"Map(UInt8, LowCardinality(String))", "key_1", "LowCardinality(String)"},
	{"Map(UInt8, String)", "key_x", ""},
	{"Map(String, Array(UInt8))", "values.size1", "Array(UInt64)"},
	{"Tuple(x UInt8, `y.z` Tuple(String, UInt8))", "y.z.1.size", "UInt64"},
	{"Nullable(Tuple(a Int8, b Array(Int8)))", "a", "Nullable(Int8)"},
	{"Nullable(Tuple(a Int8, b Array(Int8)))", "b", "Array(Int8)"},
	{"Nullable(Tuple(c Nullable(String)))", "c.null", "Nullable(UInt8)"},
	{"Variant(String, UInt8)", "String.size", "Nullable(UInt64)"},
	{"Variant(String, UInt8)", "UInt16", ""},
	{"Dynamic", "LowCardinality(String)", "LowCardinality(Nullable(String))"},
	{"Dynamic", "Tuple(a Int8).a", "Int8"},
	{"Dynamic", "Array(Int8).null", ""},
	{"Dynamic", "JSON", "Nullable(JSON)"},
	{"Array(Dynamic)", "Array(Int8).size1", "Array(UInt64)"},
	{"Array(Dynamic)", "Array(Int8).size0", ""},
	{"Nullable(JSON)", "null", "Dynamic"},
	{"Nullable(JSON)", "^`c`", "Nullable(JSON)"},
	{limited, "a", "Dynamic(max_types=10)"},
	{limited, "a.b.null", "UInt8"},
	{limited, "t.zz", "Dynamic(max_types=10)"},
	{limited, "^`a`", "JSON(max_dynamic_types=10, max_dynamic_paths=100, b Nullable(Int8))"},
	{limited, "x.:`Array(JSON)`", "Array(JSON(max_dynamic_types=5, max_dynamic_paths=25))"},
	{limited, "x.:`Array(JSON)`.y.:`Int64`", "Array(Nullable(Int64))"},
	{"JSON(t Int8)", "t.:`Int8`", "Int8"},
	{"JSON(t Int8)", "t.:`Int64`", ""},
}

func TestTypes(t *testing.T) {
	for _, c := range cases {
		got := ""
		if p, ok := Resolve(vectortest.Types(t, c[0])[0], c[1]); ok {
			got = p.Type.String()
		}
		if got != c[2] {
			t.Errorf("%s of %s has the type %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestEncodingDoesNotMatter(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range cases {
		typ := vectortest.Types(t, c[0])[0]
		p, ok := Resolve(typ, c[1])
		if !ok || typ.Bare().Kind == types.KindJSON { // vectortest makes none
			continue
		}
		for range 20 {
			whole := vectortest.Random(r, typ, 30, 5)
			got, want := vector.Clone(p.Type, p.Extract(nil, whole)), p.Extract(nil, vector.Flatten(nil, whole))
			for row := range whole.Len() {
				if got, want := vector.AppendKey(nil, got, row), vector.AppendKey(nil, want, row); !bytes.Equal(got, want) {
					t.Fatalf("%s of %s: row %d is %q, want %q", c[1], c[0], row, got, want)
				}
			}
		}
	}
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		typ, text string
		want      vector.Vector
	}{
		{"Int16", "-3", vector.Of[int16](-3)},
		{"Float64", "1.5", vector.Of(1.5)},
		{"Date", "1970-02-01", vector.Of[uint16](31)},
		{"Enum8('a' = -1)", "a", vector.Of[int8](-1)},
		{"FixedString(3)", "ab", vector.OfStrings("ab\x00")},
		{"IPv6", "1::2", vector.Of(wide.Uint128{2, 1 << 48})},
		{"UUID", "00000000-0000-0001-0000-000000000002", vector.Of(wide.Uint128{1, 2})},
	} {
		if got := parseKey(vectortest.Types(t, c.typ)[0], c.text); got == nil || vector.Compare(got, 0, c.want, 0, vector.NullsHigh) != 0 {
			t.Errorf("%s as %s is %v", c.text, c.typ, got)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, name, path string) {
		typ, err := types.Parse(name)
		if err != nil {
			return
		}
		if p, ok := Resolve(typ, path); ok {
			if rows := vector.Clone(p.Type, p.Extract(nil, vector.Default(typ))).Len(); rows != 1 {
				t.Errorf("one value gave %d", rows)
			}
		}
	})
}
