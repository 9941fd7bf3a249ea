package types

import (
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// spelled maps names to what toTypeName gives for them in ClickHouse.
var spelled = map[string]string{
	"int unsigned":                          "UInt32",
	"VARCHAR(255)":                          "String",
	"Decimal64(4)":                          "Decimal(18, 4)",
	"numeric":                               "Decimal(10, 0)",
	"DateTime(3, 'UTC')":                    "DateTime64(3, 'UTC')",
	"Enum('b' = 2, 'a\\'' = -1)":            "Enum8('a\\'' = -1, 'b' = 2)",
	"Enum('a', 'b' = 300)":                  "Enum16('a' = 1, 'b' = 300)",
	"Tuple(x double precision, `y z` Bool)": "Tuple(x Float64, `y z` Bool)",
	"Map(LowCardinality(String),Array(Nullable(Date32)))":      "Map(LowCardinality(String), Array(Nullable(Date32)))",
	"Variant(UInt8, Array(UInt8), UInt8)":                      "Variant(Array(UInt8), UInt8)",
	"Dynamic(max_types = 32)":                                  "Dynamic",
	"Nested(a UInt8, b String)":                                "Nested(a UInt8, b String)",
	"AggregateFunction(quantiles(0.5,0.9), UInt8)":             "AggregateFunction(quantiles(0.5, 0.9), UInt8)",
	"SimpleAggregateFunction(any, Nullable(String))":           "SimpleAggregateFunction(any, Nullable(String))",
	"JSON(b.c UInt8, a String, max_dynamic_paths=5, SKIP z.y)": "JSON(max_dynamic_paths=5, a String, `b.c` UInt8, SKIP `z.y`)",
}

func mustParse(t *testing.T, name string) *Type {
	t.Helper()
	parsed, err := Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestParseGivesClickHousesSpelling(t *testing.T) {
	for name, want := range spelled {
		if got := mustParse(t, name).String(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for name, want := range map[string]string{
		"Strng":                  `did you mean "String"?`,
		"Nullable(Array(UInt8))": "cannot be inside Nullable",
		"Decimal(5, 6)":          "not an integer from 0 to 5",
		"Enum8('a' = 200)":       "does not fit",
		"Tuple(a UInt8, String)": "every field has a name",
		"Map(UInt8)":             "expected 2 inner types",
		"UInt8 extra":            "unexpected",
	} {
		if _, err := Parse(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
	if _, err := Parse(strings.Repeat("Array(", 2000)); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v for deep nesting, want ErrLimit", err)
	}
}

func TestCommon(t *testing.T) {
	for pair, want := range map[string]string{
		"UInt8; Int8":                           "Int16",
		"UInt64; Int8":                          "",
		"Int32; Float32":                        "Float64",
		"Int64; Float64":                        "",
		"Decimal(9, 2); UInt32":                 "Decimal(18, 2)",
		"Date; DateTime('UTC')":                 "DateTime('UTC')",
		"Date32; DateTime":                      "DateTime64(0)",
		"FixedString(2); FixedString(3)":        "String",
		"Nullable(Nothing); UInt8":              "Nullable(UInt8)",
		"Array(Nothing); Array(String)":         "Array(String)",
		"LowCardinality(String); String":        "String",
		"Tuple(UInt8, Int8); Tuple(Int8, Int8)": "Tuple(Int16, Int8)",
		"String; UInt8":                         "",
	} {
		left, right, _ := strings.Cut(pair, "; ")
		got := ""
		if common, err := Common(mustParse(t, left), mustParse(t, right)); err == nil {
			got = common.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", pair, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for name := range spelled {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		first, err := Parse(name)
		if err != nil {
			return
		}
		if second, err := Parse(first.String()); err != nil || !second.Equal(first) {
			t.Errorf("%q prints as %s, which reads as %v, %v", name, first, second, err)
		}
	})
}
