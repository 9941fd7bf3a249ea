package text

import (
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

var inUTC = Parser{Zone: calendar.UTC}

func spell(t *testing.T, typ *types.Type, v vector.Vector, i int) []byte {
	t.Helper()
	write, err := NewWriter(typ, Plain, calendar.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return write(nil, v, i)
}

func roundTrip(t *testing.T, typ *types.Type, v vector.Vector) {
	t.Helper()
	for i := range v.Len() {
		s, back := spell(t, typ, v, i), vector.New(typ)
		if err := inUTC.Parse(back, typ, s); err != nil {
			t.Fatalf("%s: %q: %v", typ, s, err)
		}
		if vector.Compare(v, i, back, 0, vector.NullsHigh) != 0 {
			t.Fatalf("%s: %q came back as %q", typ, s, spell(t, typ, back, 0))
		}
	}
}

func TestRandomBitsRoundTrip(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for _, typ := range vectortest.Types(t, "UInt8", "Int16", "UInt32", "Int64", "UInt64", "Int128", "UInt256", "Int256",
		"Float32", "Float64", "Date", "DateTime", "DateTime64(9)", "UUID", "IPv4", "IPv6") {
		data := make([]byte, 2000*typ.Width())
		_, _ = random.Read(data)
		roundTrip(t, typ, vector.New(typ).(vector.Raw).FromData(data))
	}
}

func TestDecimalsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for scale := range 19 {
		values := make([]int64, 200)
		for i := range values {
			values[i] = (random.Int64N(2e18-1) - 1e18 + 1) >> random.IntN(64)
		}
		roundTrip(t, types.Decimal(18, scale), vector.Of(values...))
	}
}

func TestCompositesRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, typ := range vectortest.Types(t, "Array(Nullable(String))", "Map(String, Array(Int32))", "Tuple(UInt8, FixedString(3), Tuple(Date))",
		"Array(Array(Float64))", "Array(LowCardinality(String))") {
		roundTrip(t, typ, vectortest.Random(random, typ, 300, 100))
	}
	every := make([]byte, 256)
	for i := range every {
		every[i] = byte(i)
	}
	roundTrip(t, types.Array(types.String), vector.ArrayOf(vector.OfStrings(string(every))))
}

func TestExcerptIsShort(t *testing.T) {
	long := vector.ArrayOf(vector.Of(make([]uint8, 1000)...))
	if got := Excerpt(types.Array(types.UInt8), long, 0, calendar.UTC); len(got) != 103 || got[:5] != "[0,0," {
		t.Errorf("got %s", got)
	}
	if got := Excerpt(types.String, vector.OfStrings("it's"), 0, calendar.UTC); got != `'it\'s'` {
		t.Errorf("got %s", got)
	}
}

// FuzzParse checks that whatever is accepted is one whole value, which can be written in every style.
func FuzzParse(f *testing.F) {
	list := vectortest.Types(f, "Bool", "Int8", "UInt256", "Float32", "Decimal(9, 2)", "Decimal(76, 40)", "Date", "Date32",
		"DateTime('Europe/Berlin')", "DateTime64(9)", "Time64(3)", "UUID", "IPv4", "IPv6", "Enum8('a' = 1)", "FixedString(2)",
		"Array(Nullable(String))", "Map(Date, Tuple(Int8, Array(Float64)))", "Variant(Array(Variant(Int8, String)), Date, Int64)",
		"JSON", "JSON(a Tuple(b Int8), c Map(String, DateTime), d Variant(Int8, Array(Int8)), SKIP e)")
	for _, seed := range []string{
		"-1.5e3", "2020-01-02T03:04:05.6+01:00", "Thu, 2 Jan 20 3:04 PM", "-12:34:56.7", "::ffff:1.2.3.4", `['a\x41''',NULL]`,
		"{'2020-01-02':(1,[nan])}", `{"a":{"b":1},"c":{"k":5},"d":[1],"f":[{"g":"2020-01-02"},null],"h":"\u00e9"}`,
	} {
		f.Add([]byte(seed), uint8(0))
	}
	f.Fuzz(func(t *testing.T, s []byte, options uint8) {
		for _, typ := range list {
			parser, value := Parser{Zone: calendar.UTC, Dates: DateSyntax(options % 3), Checked: options&4 != 0, Seen: PathTypes{}}, vector.New(typ)
			if parser.Parse(value, typ, s) != nil {
				continue
			}
			if value.Len() != 1 {
				t.Fatalf("%s: %d rows", typ, value.Len())
			}
			for style := Plain; style <= JSON; style++ {
				if write, err := NewWriter(typ, style, calendar.UTC); err != nil || len(write(nil, value, 0)) == 0 {
					t.Fatalf("%s in style %d: no text: %v", typ, style, err)
				}
			}
		}
	})
}
