// Package arithmetic holds the arithmetic operators and the functions of bits.
//
// Integers of up to 64 bits are computed in 64 bits and wider ones in 256, then cut to the
// result's type, so that a kernel need not exist for each pair of types.
package arithmetic

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

type binder = func(*function.Binding) (*function.Impl, error)

func define(names string, arity int, flags function.Flags, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{arity, arity}, Flags: flags, Bind: bind}
}

// Family returns the arithmetic and bit functions.
func Family() function.Family {
	const anyCase = function.AnyCase
	return function.Family{Name: "Arithmetic", Defs: append([]function.Def{
		define("plus", 2, 0, add.bind, "a + b."),
		define("minus", 2, 0, subtract.bind, "a - b."),
		define("addInterval", 2, 0, add.bindIntervals, "The tuple of one or several intervals and another."),
		define("subtractInterval", 2, 0, subtract.bindIntervals, "The tuple of one or several intervals and the negative of another."),
		define("multiply", 2, 0, multiply.bind, "a * b."),
		define("divide", 2, 0, divide.bind, "a / b, as a float unless a side is a decimal."),
		define("divideOrNull", 2, 0, bindDivideOrNull, "a / b, or NULL if b is zero."),
		define("intDiv", 2, 0, division{}.bind, "a / b, rounded towards zero."),
		define("intDivOrZero", 2, 0, division{undefined: givesZero}.bind, "intDiv, or 0 where that fails."),
		define("intDivOrNull", 2, 0, division{undefined: givesNull}.bind, "intDiv, or NULL where that fails."),
		define("modulo mod", 2, anyCase, division{remainder: true}.bind, "a % b."),
		define("moduloOrZero", 2, 0, division{remainder: true, undefined: givesZero}.bind, "a % b, or 0 where that fails."),
		define("moduloOrNull modOrNull", 2, 0, division{remainder: true, undefined: givesNull}.bind, "a % b, or NULL where that fails."),
		define("moduloLegacy", 2, 0, division{remainder: true, legacy: true}.bind, "a % b in the width of b, as partition keys compute it."),
		define("positiveModulo positive_modulo pmod", 2, anyCase, division{remainder: true, positive: true}.bind, "a % b, never negative."),
		define("positiveModuloOrNull positive_modulo_or_null pmodOrNull", 2, anyCase,
			division{remainder: true, positive: true, undefined: givesNull}.bind, "positiveModulo, or NULL where that fails."),
		define("negate", 1, function.Total, bindNegate, "-a."),
		define("abs", 1, anyCase|function.Total, bindAbs, "A number without its sign."),
		define("sign", 1, anyCase|function.Total, bindSign, "-1, 0 or 1."),
		define("gcd", 2, 0, bindDivisors(false), "The greatest common divisor."),
		define("lcm", 2, 0, bindDivisors(true), "The least common multiple."),
		define("min2", 2, anyCase, bindFloatExtreme("least"), "The lesser of two numbers, as a float."),
		define("max2", 2, anyCase, bindFloatExtreme("greatest"), "The greater of two numbers, as a float."),
		ofTuples("tuplePlus vectorSum", "plus", "Adds tuples field by field."),
		ofTuples("tupleMinus vectorDifference", "minus", "Subtracts tuples field by field."),
		ofTuples("tupleMultiply tupleMultiplyByNumber", "multiply", "Multiplies a tuple field by field."),
		ofTuples("tupleDivide tupleDivideByNumber", "divide", "Divides a tuple field by field."),
		ofTuples("tupleIntDiv tupleIntDivByNumber", "intDiv", "Applies intDiv field by field."),
		ofTuples("tupleIntDivOrZero tupleIntDivOrZeroByNumber", "intDivOrZero", "Applies intDivOrZero field by field."),
		ofTuples("tupleModulo tupleModuloByNumber", "modulo", "Applies modulo field by field."),
		define("tuplePositiveModuloByNumber", 2, 0, fieldwise("positiveModulo"), "Applies positiveModulo field by field."),
		define("tupleNegate", 1, 0, fieldwise("negate"), "Negates each field of a tuple."),
	}, bitFunctions()...)}
}

// An operator is one of + - * and /.
type operator simd.Operation

const (
	add      = operator(simd.Add)
	subtract = operator(simd.Subtract)
	multiply = operator(simd.Multiply)
	divide   = operator(simd.Divide)
)

// doubled returns the width that holds the sum or product of two values. Only 64 bits and more may overflow.
func doubled(width int) int {
	if width < 8 {
		return 2 * width
	}
	return width
}

// allNumbers reports whether all arguments are numbers, and has IPv4 addresses count as UInt32.
func allNumbers(b *function.Binding) bool {
	numbers := true
	for i, t := range b.Types() {
		if t.Kind == types.KindIPv4 {
			b.Args[i].Type = types.UInt32
		}
		numbers = numbers && b.Type(i).IsNumber()
	}
	return numbers
}

func either(b *function.Binding, is func(*types.Type) bool) bool {
	return is(b.Type(0)) || is(b.Type(1))
}

func isDecimal(t *types.Type) bool { return t.Kind == types.KindDecimal }

func widest(b *function.Binding) int { return max(b.Type(0).Width(), b.Type(1).Width()) }

func decimalsToFloats(b *function.Binding) {
	for i, t := range b.Types() {
		if isDecimal(t) {
			b.Cast(i, types.Float64)
		}
	}
}

func (op operator) bind(b *function.Binding) (*function.Impl, error) {
	if !allNumbers(b) {
		if impl := op.bindTemporal(b); impl != nil {
			return impl, nil
		}
		return bindContainers(b)
	}
	floats := either(b, (*types.Type).IsFloat)
	if either(b, isDecimal) && !floats {
		return op.bindDecimals(b)
	}
	if decimalsToFloats(b); floats || op == divide {
		result := types.Float64
		if op != divide && b.Require(widest(b) <= 8) && widest(b) <= 2 {
			result = types.Float32
		}
		return &function.Impl{Type: result, Total: true, Kernel: op.floatKernel(result), Monotonic: op.followsFloats(b)}, nil
	}
	result := types.Integer(op == subtract || either(b, (*types.Type).IsSigned), doubled(widest(b)))
	return &function.Impl{Type: result, Total: true, Kernel: op.integerKernel(result), Monotonic: op.followsIntegers(b, result)}, nil
}

func bindDivideOrNull(b *function.Binding) (*function.Impl, error) {
	b.Require(allNumbers(b) && !either(b, isDecimal))
	divisor := b.Apply("nullIf", b.Term(1), function.Literal(types.UInt8, vector.Of[uint8](0)))
	return b.Apply("divide", b.Term(0), divisor).Impl(), nil
}

func bindFloatExtreme(name string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(allNumbers(b))
		return b.Apply(name, b.Convert(b.Term(0), types.Float64), b.Convert(b.Term(1), types.Float64)).Impl(), nil
	}
}
