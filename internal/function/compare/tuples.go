package compare

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// bindTuples compares field by field, so that each pair has its own rules and NULL is unknown.
func bindTuples(b *function.Binding, op simd.Op) (*function.Impl, error) {
	left, right := b.Term(0).Fields(), b.Term(1).Fields()
	if len(left) != len(right) || len(left) == 0 {
		return nil, function.ErrTypes
	}
	var result function.Term
	for i := range slices.Backward(left) {
		field := b.Apply(names[op], left[i], right[i])
		if unknown := types.Nullable(types.UInt8); field.Type.IsNull() {
			// A bare NULL decides all but the equality of a column.
			field = function.Literal(unknown, vector.Default(unknown))
			if op != simd.Equal && op != simd.NotEqual || b.Args[0].Const != nil && b.Args[1].Const != nil {
				return field.Impl(), nil
			}
		}
		switch {
		case i == len(left)-1:
			result = field
		case op == simd.Equal:
			result = b.Apply("and", field, result)
		case op == simd.NotEqual:
			result = b.Apply("or", field, result)
		case op == simd.Less || op == simd.Greater:
			result = b.Apply("or", field, b.Apply("and", b.Apply("equals", left[i], right[i]), result))
		default:
			result = b.Apply("and", field, b.Apply("or", b.Apply("notEquals", left[i], right[i]), result))
		}
	}
	return result.Impl(), nil
}

// fieldByField applies a test to two values, or to all fields of two tuples.
func fieldByField(b *function.Binding, left, right function.Term, test func(b *function.Binding, left, right function.Term) function.Term) function.Term {
	x, y := left.Type, right.Type
	if x.Kind != types.KindTuple || y.Kind != types.KindTuple || len(x.Elems) != len(y.Elems) {
		return test(b, left, right)
	}
	result, others := function.Literal(types.UInt8, vector.Of[uint8](1)), right.Fields()
	for i, field := range left.Fields() {
		result = b.Apply("and", result, fieldByField(b, field, others[i], test))
	}
	return result
}

func equalOrBothNull(b *function.Binding, left, right function.Term) function.Term {
	equal := b.Apply("equals", left, right)
	if !equal.Type.IsNullable() {
		return equal
	}
	return b.Apply("ifNull", equal, b.Apply("and", b.Apply("isNull", left), b.Apply("isNull", right)))
}

// same follows ClickHouse, for which NaN is NaN if either side is Nullable, and only then.
func same(b *function.Binding, left, right function.Term) function.Term {
	result := equalOrBothNull(b, left, right)
	if x, y := left.Type, right.Type; x.Bare().IsFloat() && y.Bare().IsFloat() && (x.IsNullable() || y.IsNullable()) {
		bothNaN := b.Apply("and", b.Apply("notEquals", left, left), b.Apply("notEquals", right, right))
		return b.Apply("or", result, b.Apply("ifNull", bothNaN, function.Literal(types.UInt8, vector.Of[uint8](0))))
	}
	return result
}

func bindEqualOrBothNull(b *function.Binding) (*function.Impl, error) {
	return fieldByField(b, b.Term(0), b.Term(1), equalOrBothNull).Impl(), nil
}

func bindSame(b *function.Binding) (*function.Impl, error) {
	return fieldByField(b, b.Term(0), b.Term(1), same).Impl(), nil
}

func bindDistinct(b *function.Binding) (*function.Impl, error) {
	return b.Apply("not", fieldByField(b, b.Term(0), b.Term(1), same)).Impl(), nil
}
