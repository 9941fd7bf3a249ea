package cast

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

var scalars = []string{
	"Bool", "UInt8", "UInt32", "UInt64", "UInt256", "Int8", "Int32", "Int64", "Int128", "Float32", "Float64", "BFloat16",
	"Decimal(9, 2)", "Decimal(18, 4)", "Decimal(38, 10)", "Date", "Date32", "DateTime", "DateTime('America/St_Johns')",
	"DateTime64(3)", "DateTime64(9, 'America/Sao_Paulo')", "Time", "Time64(3)", "IntervalDay", "IntervalHour", "UUID", "IPv4", "IPv6",
}

func TestCanFail(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		false: {
			{"UInt8", "Int64"}, {"Int64", "UInt8"}, {"Int64", "Float32"}, {"Int32", "Decimal(18, 2)"}, {"Decimal(9, 2)", "Decimal(18, 4)"},
			{"Date", "Nullable(DateTime)"}, {"DateTime", "DateTime64(9)"}, {"String", "Nullable(Int8)"}, {"Array(Int8)", "Array(String)"},
			{"Enum8('a' = 1)", "Enum16('a' = 1, 'b' = 2)"}, {"FixedString(2)", "FixedString(3)"}, {"Int8", "Dynamic"},
		},
		true: {
			{"Float64", "Int64"}, {"Int64", "Decimal(18, 2)"}, {"Nullable(Int8)", "Int8"}, {"String", "Date"}, {"Int8", "Enum8('a' = 1)"},
			{"DateTime64(3)", "DateTime64(9)"}, {"Array(String)", "Array(Int8)"}, {"Dynamic", "Int8"}, {"UUID", "Date"},
		},
	} {
		for _, pair := range pairs {
			if list := vectortest.Types(t, pair[:]...); CanFail(list[0], list[1]) != want {
				t.Errorf("CanFail(%s, %s) is not %v", pair[0], pair[1], want)
			}
		}
	}
}

// sortedValues returns values of every magnitude, in order.
func sortedValues(random *rand.Rand, t *types.Type) vector.Vector {
	numbers := make([]int64, 120)
	for i := range numbers {
		if numbers[i] = int64(random.Uint64()) >> random.IntN(64); t.Kind == types.KindBool {
			numbers[i] &= 1
		}
	}
	values := FromInt64s(nil, numbers, t)
	rows := vector.Sequence(nil, len(numbers))
	slices.SortFunc(rows, func(i, j uint32) int { return vector.Compare(values, int(i), values, int(j), vector.NullsHigh) })
	return values.Take(nil, rows)
}

func TestPromisesHold(t *testing.T) {
	random, list := rand.New(rand.NewPCG(1, 2)), vectortest.Types(t, scalars...)
	for _, from := range list {
		values := sortedValues(random, from)
		for _, to := range append(list, types.String) {
			if c, err := (planner{Plain, calendar.UTC, settings.DefaultOutput}).plan(from, to); err == nil {
				checkPromises(t, random, c, values, from, to)
			}
		}
	}
}

func checkPromises(t *testing.T, random *rand.Rand, c conversion, values vector.Vector, from, to *types.Type) {
	t.Helper()
	results, bad := c.apply(nil, values)
	if slices.Contains(bad, 1) && !c.partial {
		t.Errorf("%s to %s failed, which it claims not to", from, to)
	}
	for round := 0; round < 60 && c.order != nil; round++ {
		first := random.IntN(values.Len())
		last := first + random.IntN(values.Len()-first)
		low, high := values.Slice(nil, first, first+1), values.Slice(nil, last, last+1)
		if round%4 == 0 {
			low, first = nil, 0
		}
		if round%5 == 0 {
			high, last = nil, values.Len()-1
		}
		if !c.order(low, high) {
			continue
		}
		for i := first; i < last; i++ {
			if (bad == nil || bad[i]|bad[i+1] == 0) && vector.Compare(results, i, results, i+1, vector.NullsHigh) > 0 {
				t.Errorf("%s to %s falls after %s", from, to, text.Excerpt(from, values, i, calendar.UTC))
				return
			}
		}
	}
}

func TestEncodingsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	list := vectortest.Types(t, "Int32", "Nullable(Int64)", "String", "LowCardinality(Nullable(String))", "Array(Nullable(Int16))",
		"Array(String)", "Tuple(Int8, String)", "Tuple(Array(Int8), Array(Int8))", "Map(Int8, String)", "Variant(Int32, String)", "Dynamic")
	for _, from := range list {
		for _, to := range list {
			c, err := planner{Plain, calendar.UTC, settings.DefaultOutput}.plan(from, to)
			for round := 0; round < 10 && err == nil; round++ {
				encoded := vectortest.Random(random, from, 40, 8)
				got, gotBad := c.apply(nil, encoded)
				want, wantBad := c.apply(nil, vector.Flatten(nil, encoded))
				for i := range encoded.Len() {
					failed := gotBad != nil && gotBad[i] != 0
					if failed != (wantBad != nil && wantBad[i] != 0) || !failed && vector.Compare(got, i, want, i, vector.NullsHigh) != 0 {
						t.Fatalf("%s to %s: %s depends on its encoding", from, to, text.Excerpt(from, encoded, i, calendar.UTC))
					}
				}
			}
		}
	}
}

func TestAccurateOrNullKeepsOnlyEqualValues(t *testing.T) {
	for _, c := range []struct{ from, value, to, want string }{
		{"UInt16", "284", "UInt8", "NULL"},
		{"Int8", "-1", "UInt64", "NULL"},
		{"Float64", "1.5", "Int8", "NULL"},
		{"Float64", "2", "Int8", "2"},
		{"Float64", "1.55", "Decimal(9, 1)", "NULL"},
		{"Float64", "1.5", "Decimal(9, 1)", "1.5"},
		{"UInt8", "2", "Bool", "NULL"},
		{"UInt32", "70000", "Date", "NULL"},
		{"Date32", "1900-01-01", "Date", "NULL"},
		{"String", "2020-01-02", "Date", "'2020-01-02'"},
		{"String", "b", "Enum8('a' = 1)", "NULL"},
		{"Tuple(UInt8, UInt16)", "(1,300)", "Tuple(Int8, Int8)", "NULL"},
		{"Array(String)", "['1']", "Array(Int8)", "[1]"},
	} {
		list := vectortest.Types(t, c.from, c.to)
		value, _ := Parse(nil, text.Parser{Zone: calendar.UTC}, list[0], vector.OfStrings(c.value))
		convert, err := New(list[0], list[1], AccurateOrNull, calendar.UTC)
		if err != nil {
			t.Fatal(err)
		}
		result, err := convert(nil, value)
		if got := text.Excerpt(types.Nullable(list[1]), result.(*vector.Nullable), 0, calendar.UTC); err != nil || got != c.want {
			t.Errorf("%s as %s: got %s, %v; want %s", c.value, c.to, got, err, c.want)
		}
	}
}
