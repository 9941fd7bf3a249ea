package vector

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// The element types of Fixed vectors.
type (
	// Signed is a signed integer of up to 64 bits.
	Signed interface{ int8 | int16 | int32 | int64 }
	// Unsigned is an unsigned integer of up to 64 bits.
	Unsigned interface {
		uint8 | uint16 | uint32 | uint64
	}
	// Integer is an integer of up to 64 bits.
	Integer interface{ Signed | Unsigned }
	// Float is a floating-point number.
	Float interface{ float32 | float64 }
	// Native is a number that Go's operators work on.
	Native interface{ Integer | Float }
	// Scalar is any element type.
	Scalar interface{ Native | wide.Integer }
)

// Fixed holds values of one width.
type Fixed[T Scalar] struct {
	Values  []T
	account *memory.Account
}

// Raw is a Fixed of any element type, seen as little-endian bytes.
type Raw interface {
	Builder
	// Width returns the bytes of one value.
	Width() int
	// Data returns the bytes of all values, read-only.
	Data() []byte
	// FromData returns a vector of the same element type that is a view of data.
	FromData(data []byte) Raw
}

// Of returns the vector of the given values, which it does not copy.
func Of[T Scalar](values ...T) *Fixed[T] { return &Fixed[T]{Values: values} }

// Values returns the values of a vector of T in any encoding.
func Values[T Scalar](a *Arena, v Vector) []T { return Unwrap(a, v).(*Fixed[T]).Values }

// At returns row i of a vector of T in any encoding.
func At[T Scalar](v Vector, i int) T {
	v, i = Locate(v, i)
	return v.(*Fixed[T]).Values[i]
}

func (v *Fixed[T]) Len() int                 { return len(v.Values) }
func (v *Fixed[T]) Bytes() int               { return cap(v.Values) * v.Width() }
func (v *Fixed[T]) Width() int               { return view.Size[T]() }
func (v *Fixed[T]) Data() []byte             { return view.Bytes(v.Values) }
func (v *Fixed[T]) FromData(data []byte) Raw { return Of(view.Values[T](data)...) }
func (v *Fixed[T]) Reset()                   { v.Values = v.Values[:0] }
func (v *Fixed[T]) Free()                    { memory.Free(v.account, v.Values) }

func (v *Fixed[T]) Slice(_ *Arena, from, to int) Vector { return Of(v.Values[from:to:to]...) }

func (v *Fixed[T]) Take(a *Arena, rows []uint32) Vector { return Of(Gather(a, v.Values, rows)...) }

func (v *Fixed[T]) Append(src Vector) {
	if !appendEncoded(v, src) {
		v.Values = appendIn(v.account, v.Values, src.(*Fixed[T]).Values)
	}
}

func (v *Fixed[T]) AppendRows(src Vector, rows []uint32) {
	src, rows = locateRows(src, rows)
	v.Values = memory.Grow(v.account, v.Values, len(rows))
	v.Values = appendGathered(v.Values, src.(*Fixed[T]).Values, rows)
}

func (v *Fixed[T]) AppendRow(src Vector, i int) {
	value := At[T](src, i)
	v.Values = append(memory.Grow(v.account, v.Values, 1), value)
}

func (v *Fixed[T]) AppendZeros(n int) {
	v.Values = memory.Resized(v.account, v.Values, len(v.Values)+n)
}

func (v *Fixed[T]) appendKey(key []byte, i int) []byte {
	return append(key, view.Bytes(v.Values[i:i+1])...)
}

func (v *Fixed[T]) compare(i int, other Vector, j int, nulls NullOrder) int {
	return compareScalars(&v.Values[i], &other.(*Fixed[T]).Values[j], nulls)
}

func compareScalars[T Scalar](left, right *T, nulls NullOrder) int {
	switch y := any(right); x := any(left).(type) {
	case *uint8:
		return cmp.Compare(*x, *y.(*uint8))
	case *uint16:
		return cmp.Compare(*x, *y.(*uint16))
	case *uint32:
		return cmp.Compare(*x, *y.(*uint32))
	case *uint64:
		return cmp.Compare(*x, *y.(*uint64))
	case *int8:
		return cmp.Compare(*x, *y.(*int8))
	case *int16:
		return cmp.Compare(*x, *y.(*int16))
	case *int32:
		return cmp.Compare(*x, *y.(*int32))
	case *int64:
		return cmp.Compare(*x, *y.(*int64))
	case *float32:
		return CompareFloats(*x, *y.(*float32), nulls)
	case *float64:
		return CompareFloats(*x, *y.(*float64), nulls)
	case *wide.Uint128:
		return x.Cmp(*y.(*wide.Uint128))
	case *wide.Int128:
		return x.Cmp(*y.(*wide.Int128))
	case *wide.Uint256:
		return x.Cmp(*y.(*wide.Uint256))
	default:
		return x.(*wide.Int256).Cmp(*y.(*wide.Int256))
	}
}

// CompareFloats orders two floats, with NaN at the given end.
func CompareFloats[T Float](x, y T, nans NullOrder) int {
	order := cmp.Compare(x, y) // puts NaN low
	if nans == NullsHigh && (x != x || y != y) {
		return -order
	}
	return order
}

// Gather returns the values at the given rows.
func Gather[T view.Element](a *Arena, values []T, rows []uint32) []T {
	return appendGathered(Alloc[T](a, len(rows))[:0], values, rows)
}

// appendGathered needs the room to be there.
func appendGathered[T view.Element](dst, values []T, rows []uint32) []T {
	start := len(dst)
	dst = dst[:start+len(rows)]
	added := dst[start:][:len(rows)]
	for i, row := range rows {
		added[i] = values[row]
	}
	return dst
}

// appendIn is append for a slice from an account.
func appendIn[T view.Element](account *memory.Account, values, more []T) []T {
	return append(memory.Grow(account, values, len(more)), more...)
}

// Convert returns numbers as another type, as Go converts them.
func Convert[R, T Native](a *Arena, values []T) []R {
	results := Alloc[R](a, len(values))
	simd.Convert(results, values)
	return results
}
