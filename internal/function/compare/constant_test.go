package compare_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
)

// Index analysis reads the constant from Func.Args, and needs it in the column's type.
func TestConstantTakesTheColumnsType(t *testing.T) {
	defaults := settings.Defaults()
	env := &function.Env{Settings: &defaults, Functions: builtin.Registry()}
	text := func(s string) function.Arg { return function.Arg{Type: types.String, Const: vector.OfStrings(s)} }
	float := func(x float64) function.Arg { return function.Arg{Type: types.Float64, Const: vector.Of(x)} }
	noon := function.Arg{Type: types.DateTime, Const: vector.Of[uint32](36 * 3600)}
	for _, c := range []struct {
		name     string
		column   *types.Type
		constant function.Arg
		want     vector.Vector
	}{
		{"equals", types.Date, text("1970-01-03"), vector.Of[uint16](2)},
		{"equals", types.Date, text("1970-01-03 00:00:00"), vector.Of[uint16](2)},
		{"less", types.Date, text("1970-01-03 00:00:00.5"), vector.Of[uint16](3)},
		{"greater", types.Date32, text("1969-12-31 12:00:00"), vector.Of[int32](-1)},
		{"equals", types.UInt8, text("7"), vector.Of[uint8](7)},
		{"equals", types.FixedString(2), text("a"), vector.OfStrings("a\x00")},
		{"less", types.Int32, float(-1.5), vector.Of[int32](-1)},
		{"greater", types.Int32, float(-1.5), vector.Of[int32](-2)},
		{"equals", types.Decimal(9, 2), float(0.1), vector.Of[int32](10)},
		{"greaterOrEquals", types.Date, noon, vector.Of[uint16](2)},
		{"lessOrEquals", types.Date, noon, vector.Of[uint16](1)},
	} {
		f, err := env.Call(c.name, function.Arg{Type: c.column}, c.constant)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Args[1]; !f.Total || !got.Type.Equal(c.column) || vector.Compare(got.Const, 0, c.want, 0, vector.NullsHigh) != 0 {
			t.Errorf("%s(%s, %v) has the constant %s %v, want %v", c.name, c.column, c.constant.Const, got.Type, got.Const, c.want)
		}
	}
}
