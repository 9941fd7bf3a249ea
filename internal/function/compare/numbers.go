package compare

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// isScaled reports whether t is stored as a count of tenths, hundredths and so on.
func isScaled(t *types.Type) bool {
	return t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64
}

// areNumbers reports whether values of two types are compared by their stored numbers, in this order.
func areNumbers(left, right *types.Type) bool {
	switch {
	case left.IsNumber() || isScaled(left) && right.IsNumber():
		return right.IsNumber()
	case left.IsDate() || left.IsDateTime():
		return right.IsDate() || right.IsDateTime() || left.Kind == types.KindDateTime && (right.IsInteger() || right.IsFloat())
	case left.IsTime() && right.IsTime(), left.IsEnum() && right.IsEnum():
		return true
	}
	counts := left.IsTime() || left.IsEnum() || left.Kind == types.KindInterval || left.Kind == types.KindIPv4
	return counts && (right.IsInteger() || right.IsFloat())
}

// lastDay is the last one that DateTime holds whole.
const lastDay = math.MaxUint32/calendar.SecondsPerDay - 1

// saturates reports whether days after lastDay count as that day in a comparison of two types.
func saturates(day, instant *types.Type) bool {
	return day.Kind == types.KindDate && instant.Kind == types.KindDateTime
}

func bindNumbers(b *function.Binding, op simd.Op) *function.Impl {
	if side := slices.IndexFunc(b.Args, func(arg function.Arg) bool { return arg.Const == nil }); side < 0 || b.Args[1-side].Const != nil {
		if decided := fitConstant(b, 1-max(side, 0), op); decided != nil {
			return decided
		}
	}
	for side := range 2 {
		switch own, other := b.Type(side), b.Type(1-side); {
		case saturates(own, other):
			terms := b.Terms()
			terms[side] = b.Convert(b.Apply("least", terms[side], function.Literal(own, vector.Of[uint16](lastDay))), types.DateTime64(0, other.Zone))
			return b.Apply(names[op], terms...).Impl()
		case own.IsDate() && other.IsDateTime():
			b.Cast(side, types.DateTime64(0, other.Zone))
		case isScaled(own) && other.IsFloat():
			b.Cast(side, types.Float64)
		}
	}
	left, right := b.Type(0), b.Type(1)
	if left.Storage() == right.Storage() && left.Scale == right.Scale {
		return predicate(op, compareAlike)
	}
	return &function.Impl{Type: types.UInt8, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask := function.Results[uint8](in)
		compareMixed(in.Arena, mask, op, number{left, in.Args[0]}, number{right, in.Args[1]})
		return vector.Of(mask...), nil
	}}
}

// compareAlike compares vectors of one storage type.
func compareAlike(a *vector.Arena, mask []uint8, op simd.Op, left, right vector.Vector) {
	switch left := vector.Unwrap(a, left).(type) {
	case *vector.Fixed[uint8]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[uint16]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[uint32]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[uint64]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[int8]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[int16]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[int32]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[int64]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[float32]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[float64]:
		compareNative(a, mask, op, left.Values, right)
	case *vector.Fixed[wide.Uint128]:
		other := numeric.WideOperandOf[wide.Uint128](a, right)
		for i, value := range left.Values {
			mask[i] = holds(op, value.Cmp(other.At(i)))
		}
	case *vector.Fixed[wide.Int128]:
		other := numeric.WideOperandOf[wide.Int128](a, right)
		for i, value := range left.Values {
			mask[i] = holds(op, value.Cmp(other.At(i)))
		}
	default:
		for i := range mask {
			mask[i] = holds(op, vector.Compare(left, i, right, i, vector.NullsHigh))
		}
	}
}

func compareNative[T vector.Native](a *vector.Arena, mask []uint8, op simd.Op, left []T, other vector.Vector) {
	if _, constant := other.(*vector.Const); constant {
		simd.Compare(mask, left, op, vector.At[T](other, 0))
		return
	}
	right := vector.Values[T](a, other)
	if op == simd.Greater || op == simd.GreaterOrEqual {
		op, left, right = mirrored[op], right, left
	}
	mask, right = mask[:len(left)], right[:len(left)]
	switch op {
	case simd.Less:
		for i, value := range left {
			mask[i] = numeric.Flag(value < right[i])
		}
	case simd.LessOrEqual:
		for i, value := range left {
			mask[i] = numeric.Flag(value <= right[i])
		}
	default:
		negate := numeric.Flag(op == simd.NotEqual)
		for i, value := range left {
			mask[i] = numeric.Flag(value == right[i]) ^ negate
		}
	}
}
