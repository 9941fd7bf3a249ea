package expr

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// Null returns the constant NULL.
func Null() *Const { return NewConst(types.Null, vector.Default(types.Null)) }

// Bool returns the UInt8 constant 1 or 0.
func Bool(value bool) *Const {
	if value {
		return Unsigned(1)
	}
	return Unsigned(0)
}

// Text returns a String constant.
func Text(value string) *Const { return NewConst(types.String, vector.OfStrings(value)) }

// Unsigned returns a number in the narrowest type that holds it, as a literal has.
func Unsigned(n uint64) *Const {
	switch {
	case n <= math.MaxUint8:
		return NewConst(types.UInt8, vector.Of(uint8(n)))
	case n <= math.MaxUint16:
		return NewConst(types.UInt16, vector.Of(uint16(n)))
	case n <= math.MaxUint32:
		return NewConst(types.UInt32, vector.Of(uint32(n)))
	}
	return NewConst(types.UInt64, vector.Of(n))
}

// Signed returns a number in the narrowest signed type that holds it.
func Signed(n int64) *Const {
	switch n {
	case int64(int8(n)):
		return NewConst(types.Int8, vector.Of(int8(n)))
	case int64(int16(n)):
		return NewConst(types.Int16, vector.Of(int16(n)))
	case int64(int32(n)):
		return NewConst(types.Int32, vector.Of(int32(n)))
	}
	return NewConst(types.Int64, vector.Of(n))
}
