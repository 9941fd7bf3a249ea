// Package numeric moves the values of number vectors to and from a few wide types, so that a
// kernel is written for those alone. It sees storage only: a decimal is its digits.
package numeric

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A Word is a type that kernels compute in.
type Word interface{ int64 | uint64 | float64 }

// As returns the values of a vector as T, converted as Go converts them.
func As[T Word](a *vector.Arena, v vector.Vector) []T {
	switch v := v.(type) {
	case *vector.Fixed[T]:
		return v.Values
	case *vector.Const:
		return vector.Fill(a, As[T](a, v.Value)[0], v.Rows)
	case *vector.Dict:
		return As[T](a, vector.Unwrap(a, v))
	case *vector.Fixed[uint8]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[uint16]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[uint32]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[int8]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[int16]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[int32]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[float32]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[float64]:
		return vector.Convert[T](a, v.Values)
	case *vector.Fixed[uint64]:
		return reinterpret[T](a, v.Values)
	case *vector.Fixed[int64]:
		return reinterpret[T](a, v.Values)
	}
	_, unsigned := v.(*vector.Fixed[wide.Uint256])
	results := vector.Alloc[T](a, v.Len())
	for i, value := range Wides[wide.Int256](a, v) {
		switch {
		case !isFloat[T]():
			results[i] = T(value[0])
		case unsigned:
			results[i] = T(wide.ToFloat64(wide.Uint256(value)))
		default:
			results[i] = T(wide.ToFloat64(value))
		}
	}
	return results
}

func isFloat[T Word]() bool { return T(1)/2 != 0 }

func reinterpret[R Word, T int64 | uint64](a *vector.Arena, values []T) []R {
	if isFloat[R]() {
		return vector.Convert[R](a, values)
	}
	return view.Values[R](view.Bytes(values))
}

// Wides returns the values of a vector of integers as T, wrapped around if T is narrower.
func Wides[T wide.Integer](a *vector.Arena, v vector.Vector) []T {
	switch v := vector.Unwrap(a, v).(type) {
	case *vector.Fixed[T]:
		return v.Values
	case *vector.Fixed[wide.Int128]:
		return resize[T](a, v.Values)
	case *vector.Fixed[wide.Uint128]:
		return resize[T](a, v.Values)
	case *vector.Fixed[wide.Int256]:
		return resize[T](a, v.Values)
	case *vector.Fixed[wide.Uint256]:
		return resize[T](a, v.Values)
	case *vector.Fixed[uint64]:
		results := vector.Alloc[T](a, v.Len())
		for i, value := range v.Values {
			results[i] = wide.FromUint64[T](value)
		}
		return results
	default:
		results := vector.Alloc[T](a, v.Len())
		for i, value := range As[int64](a, v) {
			results[i] = wide.FromInt64[T](value)
		}
		return results
	}
}

func resize[R, T wide.Integer](a *vector.Arena, values []T) []R {
	results := vector.Alloc[R](a, len(values))
	for i, value := range values {
		results[i] = wide.Convert[R](value)
	}
	return results
}

// Store returns a vector of numbers in the storage of t. Integers wrap around.
func Store(a *vector.Arena, t *types.Type, v vector.Vector) vector.Vector {
	switch t = t.Storage(); t.Kind {
	case types.KindFloat64:
		return vector.Of(As[float64](a, v)...)
	case types.KindFloat32:
		return vector.Of(vector.Convert[float32](a, As[float64](a, v))...)
	case types.KindInt128:
		return vector.Of(Wides[wide.Int128](a, v)...)
	case types.KindUInt128:
		return vector.Of(Wides[wide.Uint128](a, v)...)
	case types.KindInt256:
		return vector.Of(Wides[wide.Int256](a, v)...)
	case types.KindUInt256:
		return vector.Of(Wides[wide.Uint256](a, v)...)
	}
	words, empty := As[uint64](a, v), vector.New(t).(vector.Raw)
	switch t.Width() {
	case 1:
		return empty.FromData(vector.Convert[uint8](a, words))
	case 2:
		return empty.FromData(view.Bytes(vector.Convert[uint16](a, words)))
	case 4:
		return empty.FromData(view.Bytes(vector.Convert[uint32](a, words)))
	}
	return empty.FromData(view.Bytes(words))
}

// Compact returns v with a constant left at one row, and the mask that turns a row's number
// into its place there: 0 for a constant, else all ones.
func Compact(v vector.Vector) (values vector.Vector, mask int) {
	if constant, ok := v.(*vector.Const); ok {
		return constant.Value, 0
	}
	return v, -1
}

// An Operand is an argument that is not expanded if it is constant.
type Operand[T vector.Scalar] struct {
	Values []T
	mask   int
}

// OperandOf returns v as T.
func OperandOf[T Word](a *vector.Arena, v vector.Vector) Operand[T] {
	v, mask := Compact(v)
	return Operand[T]{As[T](a, v), mask}
}

// WideOperandOf returns v as T.
func WideOperandOf[T wide.Integer](a *vector.Arena, v vector.Vector) Operand[T] {
	v, mask := Compact(v)
	return Operand[T]{Wides[T](a, v), mask}
}

// At returns the value of a row.
func (o Operand[T]) At(row int) T { return o.Values[row&o.mask] }

// IsConstant reports whether Values holds one value for all rows.
func (o Operand[T]) IsConstant() bool { return o.mask == 0 }

// Flag returns 1 for true and 0 for false. It compiles to no branch.
func Flag(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}
