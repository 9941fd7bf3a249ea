package arithmetic

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A division is a form of intDiv or modulo.
type division struct {
	remainder bool
	positive  bool // the remainder is never negative
	legacy    bool // the remainder has the divisor's width, and is signed if either side is
	undefined outcome
}

// An outcome is what becomes of a division by zero, or of the least integer by -1.
type outcome uint8

const (
	fails outcome = iota
	givesZero
	givesNull
)

func (d division) resultType(left, right *types.Type) *types.Type {
	switch {
	case !d.remainder:
		return types.Integer(!left.IsUnsigned() || !right.IsUnsigned(), left.Width())
	case left.IsFloat() || right.IsFloat():
		return types.Float64
	case d.legacy:
		return types.Integer(left.IsSigned() || right.IsSigned(), right.Width())
	case !left.IsSigned() || d.positive:
		return types.Integer(false, right.Width())
	}
	return types.Integer(true, doubled(right.Width()))
}

// operandTypes returns the integer types that the two sides are first cut to. They are
// ClickHouse's: a quotient is signed if either side is, and a remainder follows the rules of C.
func (d division) operandTypes(left, right *types.Type) [2]*types.Type {
	width := max(left.Width(), right.Width())
	if d.remainder {
		width = max(width, 4)
		unsigned := left.IsUnsigned() && (left.Width() == width || right.IsUnsigned()) || right.IsUnsigned() && right.Width() == width
		return [2]*types.Type{types.Integer(!unsigned, width), types.Integer(!unsigned, width)}
	}
	signed := left.IsSigned() || right.IsSigned()
	return [2]*types.Type{types.Integer(signed, left.Width()), types.Integer(signed, width)}
}

func (d division) bind(b *function.Binding) (*function.Impl, error) {
	if kind := b.Type(0).Kind; d.remainder && (kind == types.KindDate || kind == types.KindDateTime || kind == types.KindTime) {
		b.Require(b.Type(1).IsNative() && d.undefined == fails && !d.legacy)
		b.Args[0].Type, d.legacy = b.Type(0).Storage(), true
	}
	if !allNumbers(b) {
		return bindContainers(b)
	}
	b.Require(!either(b, isDecimal) || !d.remainder || d.undefined == fails && !d.legacy)
	var impl *function.Impl
	switch result := d.resultType(b.Type(0), b.Type(1)); {
	case either(b, (*types.Type).IsFloat):
		if decimalsToFloats(b); result.Width() > 8 {
			return nil, errs.Unsupported("intDiv of a number wider than 64 bits by a float")
		}
		single := !d.remainder && !either(b, func(t *types.Type) bool { return t.Kind == types.KindFloat64 })
		impl = &function.Impl{Type: result, Total: d.remainder, Kernel: d.floatKernel(result, single)}
	case either(b, isDecimal):
		return d.bindDecimals(b, result)
	default:
		impl = d.bindIntegers(b, result, d.operandTypes(b.Type(0), b.Type(1)))
	}
	if d.undefined == givesNull {
		impl.Type = types.Nullable(impl.Type)
	}
	return impl, nil
}

func (d division) bindDecimals(b *function.Binding, whole *types.Type) (*function.Impl, error) {
	left, right := b.Type(0), b.Type(1)
	quotients, err := divide.onDecimals(left, right)
	if err != nil {
		return nil, err
	}
	if storage := quotients.result.Storage(); d.remainder { // ClickHouse takes that of the digits, whatever their scales
		return d.bindIntegers(b, quotients.result, [2]*types.Type{storage, storage}), nil
	}
	exact, scale := types.Int256, max(left.Scale, right.Scale)
	digits := func(side int) function.Term {
		unit := function.Literal(exact, numeric.FromBig(exact, numeric.Pow10(scale-b.Type(side).Scale)))
		return b.Apply("multiply", stored(b.Term(side)), unit)
	}
	quotient := b.Apply(b.Name, digits(0), digits(1))
	if quotient.Type.IsNullable() {
		whole = types.Nullable(whole)
	}
	return b.Convert(quotient, whole).Impl(), nil
}

// stored returns the numbers that stand for a term's values.
func stored(t function.Term) function.Term {
	t.Type = t.Type.Storage()
	return t
}

func (d division) bindIntegers(b *function.Binding, result *types.Type, operands [2]*types.Type) *function.Impl {
	given := [2]*types.Type{b.Type(0).Storage(), b.Type(1).Storage()}
	safe := false
	impl := &function.Impl{Type: result}
	if constant := b.Args[1].Const; constant != nil {
		divisor := numeric.Big(numeric.Store(nil, operands[1], constant))
		safe = divisor.Sign() != 0 && divisor.Cmp(big.NewInt(-1)) != 0
		if safe && !d.remainder && b.Args[0].Const == nil {
			impl.Monotonic = unlessWrapped(function.Direction(divisor.Sign()), given[0], operands[0], func(x *big.Int) *big.Int { return x })
		}
	}
	impl.Total = safe || d.undefined != fails
	least, _ := numeric.Limits(given[0])
	leastDividend := numeric.FromBig(types.Int256, least)
	impl.Kernel = func(in *function.Input) (vector.Vector, error) {
		a := in.Arena
		x, y := cut(a, in.Args[0], given[0], operands[0]), cut(a, in.Args[1], given[1], operands[1])
		var results vector.Vector
		switch signed := operands[0].IsSigned(); {
		case operands[1].Width() > 8 && signed:
			results = divideWide[wide.Int256](a, d, x, y)
		case operands[1].Width() > 8:
			results = divideWide[wide.Uint256](a, d, x, y)
		case signed:
			results = divideWords[int64](a, d, x, y)
		default:
			results = divideWords[uint64](a, d, x, y)
		}
		var undefined []uint8
		if !safe {
			undefined = function.Results[uint8](in)
			simd.Not(undefined, vector.Mask(a, y))
			if given[0].IsSigned() && given[1].IsSigned() {
				markOverflows(a, undefined, in.Args[0], in.Args[1], leastDividend)
			}
		}
		return d.finish(a, result, numeric.Store(a, result, results), undefined)
	}
	return impl
}

// cut wraps integers around to another type, unless that holds them all anyway.
func cut(a *vector.Arena, v vector.Vector, from, to *types.Type) vector.Vector {
	if from == to || from.Width() < to.Width() && (from.IsUnsigned() || to.IsSigned()) {
		return v
	}
	if constant, ok := v.(*vector.Const); ok {
		return vector.Repeat(numeric.Store(a, to, constant.Value), constant.Rows)
	}
	return numeric.Store(a, to, v)
}

// markOverflows marks the rows that divide the least signed integer by -1.
func markOverflows(a *vector.Arena, undefined []uint8, x, y, least vector.Vector) {
	divisors := numeric.OperandOf[float64](a, y)
	if !slices.Contains(divisors.Values, -1) {
		return
	}
	for i, dividend := range numeric.Wides[wide.Int256](a, x) {
		undefined[i] |= numeric.Flag(divisors.At(i) == -1 && dividend == vector.At[wide.Int256](least, 0))
	}
}

// finish deals with the undefined rows, if any are marked.
func (d division) finish(a *vector.Arena, t *types.Type, results vector.Vector, undefined []uint8) (vector.Vector, error) {
	switch {
	case d.undefined == givesNull:
		if undefined == nil {
			undefined = vector.Zeros[uint8](a, results.Len())
		}
		return &vector.Nullable{Nulls: undefined, Values: results}, nil
	case simd.Count(undefined) == 0:
		return results, nil
	case d.undefined == fails:
		return nil, fmt.Errorf("%w, or of the least integer by -1", errByZero)
	}
	choices := vector.Alloc[uint32](a, len(undefined))
	trace(choices, undefined, line{slope: 1})
	return vector.Choose(a, t, []vector.Vector{results, vector.Repeat(vector.Default(t), len(choices))}, choices), nil
}

// floatKernel divides in double precision, unless single is set.
func (d division) floatKernel(result *types.Type, single bool) function.Kernel {
	limit := math.Ldexp(1, 8*result.Width()-1)
	return func(in *function.Input) (vector.Vector, error) {
		x, y := numeric.OperandOf[float64](in.Arena, in.Args[0]), numeric.OperandOf[float64](in.Arena, in.Args[1])
		results, undefined := function.Results[float64](in), function.Results[uint8](in)
		for i := range results {
			results[i], undefined[i] = math.Trunc(x.At(i)/y.At(i)), numeric.Flag(y.At(i) == 0)
			if single {
				results[i] = math.Trunc(float64(float32(x.At(i)) / float32(y.At(i))))
			}
			if d.remainder {
				if results[i] = x.At(i) - float64(results[i]*y.At(i)); d.positive && results[i] < 0 {
					results[i] += math.Abs(y.At(i))
				}
			} else if y.At(i) != 0 && (!(-limit <= results[i] && results[i] < limit) || math.IsInf(y.At(i), 0)) {
				return nil, fmt.Errorf("the quotient of %v and %v does not fit %s", x.At(i), y.At(i), result)
			}
		}
		if !d.remainder {
			return d.finish(in.Arena, result, numeric.Store(in.Arena, result, vector.Of(numeric.As[int64](in.Arena, vector.Of(results...))...)), undefined)
		}
		if d.undefined != givesNull {
			undefined = nil
		}
		return d.finish(in.Arena, result, vector.Of(results...), undefined)
	}
}
