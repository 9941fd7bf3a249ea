// Package maths holds the mathematical and rounding functions.
//
// Transcendental functions are Go's, and may differ from ClickHouse's in the last digits.
package maths

import (
	"fmt"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

type binder = func(*function.Binding) (*function.Impl, error)

func define(names string, least, most int, flags function.Flags, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{least, most}, Flags: flags, Bind: bind}
}

const standard = function.AnyCase | function.Total

// Family returns the mathematical and rounding functions.
func Family() function.Family {
	return function.Family{Name: "Mathematics", Defs: slices.Concat(integerDefs(), midpointDefs(), decimalDefs(), quantizerDefs(), []function.Def{
		define("e", 0, 0, function.Total, constant(math.E), "The base of natural logarithms."),
		define("pi", 0, 0, standard, constant(math.Pi), "π."),
		unary("exp", math.Exp, "e to a power."),
		unary("exp2", math.Exp2, "2 to a power."),
		unary("exp10", exp10, "10 to a power."),
		unary("log ln", math.Log, "The natural logarithm."),
		unary("log2", log2, "The binary logarithm."),
		unary("log10", log10, "The decimal logarithm."),
		unary("log1p", math.Log1p, "The natural logarithm of 1 + x."),
		unary("sqrt", math.Sqrt, "The square root."),
		unary("cbrt", math.Cbrt, "The cube root."),
		unary("erf", math.Erf, "The error function."),
		unary("erfc", math.Erfc, "1 - erf(x)."),
		unary("lgamma", lgamma, "The logarithm of the gamma function's magnitude."),
		unary("tgamma", math.Gamma, "The gamma function."),
		unary("sin", math.Sin, "The sine."),
		unary("cos", math.Cos, "The cosine."),
		unary("tan", math.Tan, "The tangent."),
		unary("asin", math.Asin, "The inverse sine."),
		unary("acos", math.Acos, "The inverse cosine."),
		unary("atan", math.Atan, "The inverse tangent."),
		unary("sinh", math.Sinh, "The hyperbolic sine."),
		unary("cosh", math.Cosh, "The hyperbolic cosine."),
		unary("tanh", math.Tanh, "The hyperbolic tangent."),
		unary("asinh", math.Asinh, "The inverse hyperbolic sine."),
		unary("acosh", math.Acosh, "The inverse hyperbolic cosine."),
		unary("atanh", math.Atanh, "The inverse hyperbolic tangent."),
		unary("sigmoid", func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, "The logistic function."),
		unary("degrees", func(x float64) float64 { return x * (180 / math.Pi) }, "Radians as degrees."),
		unary("radians", func(x float64) float64 { return x * (math.Pi / 180) }, "Degrees as radians."),
		binary("pow power", pow, "x to the power y."),
		binary("atan2", math.Atan2, "The angle of the point (x, y), given y first."),
		binary("hypot", math.Hypot, "The length of the hypotenuse."),
		define("intExp2", 1, 1, function.Total, integerPower(2), "2 to a power, as a UInt64."),
		define("intExp10", 1, 1, function.Total, integerPower(10), "10 to a power, as a UInt64."),
		define("factorial", 1, 1, function.AnyCase, bindFactorial, "n!, for n up to 20."),
		define("isNaN", 1, 1, function.Total, test(math.IsNaN), "Whether a number is NaN."),
		define("isInfinite", 1, 1, function.Total, test(func(x float64) bool { return math.IsInf(x, 0) }), "Whether a number is infinite."),
		define("isFinite", 1, 1, function.Total, test(isFinite), "Whether a number is neither infinite nor NaN."),
		define("ifNotFinite", 2, 2, function.OwnNulls, bindIfNotFinite, "A number if it is finite, else another."),
	}, roundingFunctions())}
}

func constant(value float64) binder {
	return func(*function.Binding) (*function.Impl, error) {
		return function.Literal(types.Float64, vector.Of(value)).Impl(), nil
	}
}

// toFloats casts the first few arguments, which must be numbers, to Float64.
func toFloats(b *function.Binding, count int) {
	for i := range count {
		if b.Require(b.Type(i).IsNumber()) {
			b.Cast(i, types.Float64)
		}
	}
}

func unary(names string, f func(float64) float64, doc string) function.Def {
	return define(names, 1, 1, standard|function.Costly, func(b *function.Binding) (*function.Impl, error) {
		toFloats(b, 1)
		return &function.Impl{Type: types.Float64, Kernel: function.Map(f)}, nil
	}, doc)
}

func binary(names string, f func(x, y float64) float64, doc string) function.Def {
	return define(names, 2, 2, standard|function.Costly, func(b *function.Binding) (*function.Impl, error) {
		toFloats(b, 2)
		return &function.Impl{Type: types.Float64, Kernel: func(in *function.Input) (vector.Vector, error) {
			x, y := numeric.OperandOf[float64](in.Arena, in.Args[0]), numeric.OperandOf[float64](in.Arena, in.Args[1])
			results := function.Results[float64](in)
			for i := range results {
				results[i] = f(x.At(i), y.At(i))
			}
			return vector.Of(results...), nil
		}}, nil
	}, doc)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case x == 10:
		return exp10(y)
	}
	return math.Pow(x, y)
}

// exp10 is exact for whole powers.
func exp10(x float64) float64 {
	if x == math.Trunc(x) && math.Abs(x) < 400 {
		return math.Pow10(int(x))
	}
	return math.Pow(10, x)
}

// log10 is exact for powers of ten, so that its floor counts digits.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole-y) < 1e-9 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

// log2 avoids the cancellation that math.Log2 has just above 1.
func log2(x float64) float64 {
	if 1 < x && x < 2 {
		return math.Log(x) / math.Ln2
	}
	return math.Log2(x)
}

func lgamma(x float64) float64 {
	if x < 0 && x == math.Trunc(x) {
		return math.NaN()
	}
	y, _ := math.Lgamma(x)
	return y
}

func integerPower(base uint64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsNative())
		toFloats(b, 1)
		powers := []uint64{1}
		for power := uint64(1); power <= math.MaxUint64/base; powers = append(powers, power) {
			power *= base
		}
		return &function.Impl{Type: types.UInt64, Kernel: function.Map(func(x float64) uint64 {
			if x >= float64(len(powers)) {
				return math.MaxUint64
			} else if x > -1 {
				return powers[int(x)]
			}
			return 0
		})}, nil
	}
}

func bindFactorial(b *function.Binding) (*function.Impl, error) {
	const greatest = 20
	b.Require(b.Type(0).IsInteger() && b.Type(0).IsNative())
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		results := vector.Fill[uint64](in.Arena, 1, in.Rows)
		for i, n := range numeric.As[float64](in.Arena, in.Args[0]) {
			if n > greatest {
				return nil, fmt.Errorf("the factorial of a number above %d is too large", greatest)
			}
			for ; n > 1; n-- {
				results[i] *= uint64(n)
			}
		}
		return vector.Of(results...), nil
	}}, nil
}

func test(is func(float64) bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsNative())
		toFloats(b, 1)
		return &function.Impl{Type: types.UInt8, Kernel: function.Map(func(x float64) uint8 { return numeric.Flag(is(x)) })}, nil
	}
}

func bindIfNotFinite(b *function.Binding) (*function.Impl, error) {
	return b.Apply("if", b.Apply("isFinite", b.Term(0)), b.Term(0), b.Term(1)).Impl(), nil
}
