// Package compare holds the comparison operators and IN.
//
// A constant is converted to the other side's type wherever that keeps the operator's
// meaning, so the column is compared as it is stored and indexes can read the constant.
package compare

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Family returns the comparisons.
func Family() function.Family {
	return function.Family{Name: "Comparison", Defs: []function.Def{
		operator(simd.Equal, "a = b."),
		operator(simd.NotEqual, "a != b."),
		operator(simd.Less, "a < b."),
		operator(simd.LessOrEqual, "a <= b."),
		operator(simd.Greater, "a > b."),
		operator(simd.GreaterOrEqual, "a >= b."),
		{Names: "isNotDistinctFrom", Doc: "a = b, where NULL equals NULL.", Arity: two, Flags: function.OwnNulls, Bind: bindSame},
		{Names: "_equalsOrBothNull", Doc: "Is a <=> b where NaN never equals NaN, as in has and CASE.", Arity: two, Flags: function.OwnNulls, Bind: bindEqualOrBothNull},
		{Names: "isDistinctFrom", Doc: "a != b, where NULL equals NULL.", Arity: two, Flags: function.OwnNulls, Bind: bindDistinct},
		membership("in globalIn", "Whether a value is in a set.", false, function.OwnVariants),
		membership("notIn globalNotIn", "Whether a value is not in a set.", true, function.OwnVariants),
		membership("nullIn globalNullIn", "Whether a value, which may be NULL, is in a set.", false, function.OwnNulls),
		membership("notNullIn globalNotNullIn", "Whether a value, which may be NULL, is not in a set.", true, function.OwnNulls),
	}}
}

var (
	two   = function.Arity{2, 2}
	names = [...]string{
		simd.Equal: "equals", simd.NotEqual: "notEquals", simd.Less: "less",
		simd.LessOrEqual: "lessOrEquals", simd.Greater: "greater", simd.GreaterOrEqual: "greaterOrEquals",
	}
	// mirrored holds the operator that gives the same result with its sides swapped.
	mirrored = [...]simd.Op{
		simd.Equal: simd.Equal, simd.NotEqual: simd.NotEqual, simd.Less: simd.Greater,
		simd.LessOrEqual: simd.GreaterOrEqual, simd.Greater: simd.Less, simd.GreaterOrEqual: simd.LessOrEqual,
	}
	// outcomes holds each operator's result for a left side that is below, equal and above.
	outcomes = [...][3]uint8{
		simd.Equal: {0, 1, 0}, simd.NotEqual: {1, 0, 1}, simd.Less: {1, 0, 0},
		simd.LessOrEqual: {1, 1, 0}, simd.Greater: {0, 0, 1}, simd.GreaterOrEqual: {0, 1, 1},
	}
)

// holds returns the result of op for an order of -1, 0 or 1.
func holds(op simd.Op, order int) uint8 { return outcomes[op][order+1] }

// unordered returns the result of op for values that have no order, such as NaN.
func unordered(op simd.Op) uint8 { return numeric.Flag(op == simd.NotEqual) }

func operator(op simd.Op, doc string) function.Def {
	return function.Def{Names: names[op], Doc: doc, Arity: two, Bind: func(b *function.Binding) (*function.Impl, error) { return bind(b, op) }}
}

func bind(b *function.Binding, op simd.Op) (*function.Impl, error) {
	for side := range 2 {
		if b.Args[side].Const != nil && b.Type(side).IsString() && !b.Type(1-side).IsString() {
			if inRange, err := parseConstant(b, side, op); err != nil || !inRange {
				return always(unordered(op)), err
			}
		}
	}
	switch left, right := b.Type(0), b.Type(1); {
	case left.Kind == types.KindNothing || right.Kind == types.KindNothing:
		return always(0), nil
	case left.Kind == types.KindTuple && right.Kind == types.KindTuple:
		return bindTuples(b, op)
	case left.IsString() && right.IsString():
		return bindStrings(b, op), nil
	case areNumbers(left, right) || areNumbers(right, left):
		return bindNumbers(b, op), nil
	case left.Kind == types.KindIPv6 && isAddressBytes(right) || right.Kind == types.KindIPv6 && isAddressBytes(left):
		b.Cast(0, types.IPv6)
		b.Cast(1, types.IPv6)
		return bindNumbers(b, op), nil
	}
	return bindAsCommon(b, op)
}

func isAddressBytes(t *types.Type) bool { return t.Kind == types.KindFixedString && t.Length == 16 }

func bindAsCommon(b *function.Binding, op simd.Op) (*function.Impl, error) {
	common, err := types.Common(b.Types()...)
	if err != nil || common.Kind == types.KindAggregateFunction {
		return nil, function.ErrTypes
	}
	b.Cast(0, common)
	b.Cast(1, common)
	switch {
	case common.IsString():
		return bindStrings(b, op), nil
	case common.Storage() != nil:
		return bindNumbers(b, op), nil
	}
	return predicate(op, func(_ *vector.Arena, mask []uint8, op simd.Op, left, right vector.Vector) {
		for i := range mask {
			mask[i] = holds(op, vector.Compare(left, i, right, i, vector.NullsHigh))
		}
	}), nil
}

// A comparer fills a mask with left op right. If just one side is a Const, it is the right one.
type comparer func(a *vector.Arena, mask []uint8, op simd.Op, left, right vector.Vector)

func predicate(op simd.Op, compare comparer) *function.Impl {
	return &function.Impl{Type: types.UInt8, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask := function.Results[uint8](in)
		if _, constant := in.Args[0].(*vector.Const); constant {
			compare(in.Arena, mask, mirrored[op], in.Args[1], in.Args[0])
		} else {
			compare(in.Arena, mask, op, in.Args[0], in.Args[1])
		}
		return vector.Of(mask...), nil
	}}
}

// always returns a comparison that the types and the constant have decided.
func always(result uint8) *function.Impl {
	return &function.Impl{Type: types.UInt8, Total: true, Constant: true, Kernel: function.Fixed(vector.Of(result))}
}
