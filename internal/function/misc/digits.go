package misc

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func digitFunctions() []function.Def {
	return []function.Def{
		define("countDigits", 1, 1, 0, bindCountDigits, "The number of digits of an integer, or of a decimal without its point."),
		define("toDecimalString", 2, 2, function.AnyCase, bindDecimalString, "A number with a given count of digits after the point."),
	}
}

func bindCountDigits(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	if !t.IsInteger() && t.Kind != types.KindDecimal {
		return nil, function.ErrTypes
	}
	whole := b.Term(0).Then(t.Storage(), func(_ *vector.Arena, v vector.Vector) vector.Vector { return v })
	return b.Convert(b.Apply("length", b.Convert(b.Apply("abs", whole), types.String)), types.UInt8).Impl(), nil
}

func bindDecimalString(b *function.Binding) (*function.Impl, error) {
	t, mostDigits := b.Type(0), uint8(77)
	b.Require(t.IsNumber() && b.Type(1).Kind == types.KindUInt8)
	if t.IsFloat() {
		mostDigits = 60
		b.Cast(0, types.Float64)
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		numbers, digits := in.Flat(0), function.Values[uint8](in, 1)
		return textual.TryBuild(in, 16*in.Rows, func(dst []byte, row int) ([]byte, error) {
			switch {
			case digits[row] > mostDigits:
				return nil, fmt.Errorf("%s has at most %d digits after the point", t, mostDigits)
			case t.IsFloat():
				return appendRounded(dst, numbers, row, int(digits[row])), nil
			}
			return append(dst, numeric.Exact(t, numbers, row).FloatString(int(digits[row]))...), nil
		})
	}}, nil
}

// appendRounded rounds a half away from zero, where strconv would round it to even.
func appendRounded(dst []byte, floats vector.Vector, row, digits int) []byte {
	switch x := vector.At[float64](floats, row); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return text.AppendFloat(dst, x, 64)
	case math.Abs(math.Mod(math.Ldexp(x, digits+1), 2)) != 1: // no tie
		return strconv.AppendFloat(dst, x, 'f', digits, 64)
	}
	return append(dst, numeric.Exact(types.Float64, floats, row).FloatString(digits)...)
}
