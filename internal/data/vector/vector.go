// Package vector holds columns of values in memory.
//
// A vector does not know its SQL type. The type decides its flat form:
//
//	numbers, decimals, dates, enums, UUID, IP  *Fixed[T] of types.Type.Storage
//	String, FixedString, AggregateFunction     *Strings; states are in ClickHouse's serialized form
//	Nullable(T)                                *Nullable
//	LowCardinality(T)                          as T
//	Array(T), QBit(T, n)                       *Array
//	Map(K, V)                                  *Array of a *Tuple of keys and values
//	Tuple                                      *Tuple
//	Variant, Dynamic                           *Variant
//	JSON                                       *Tuple of the typed paths, then a Map(String, Dynamic) of
//	                                           the other paths, sorted, with no NULL among its values
//
// An IPv6 address is the number that its bytes spell in network order, so that it sorts
// as one. A UUID is as stored: word 0 is the first half of its text.
//
// A vector of any type may instead be a *Const or a *Dict, and so may the elements of an
// Array, the fields of a Tuple and the members of a Variant. Unwrap and Flatten undo that.
//
// Vectors share memory freely, so only the Builder that New or NewIn returned may be changed.
// A single value is a vector of one row.
package vector

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A Vector is a column of values.
type Vector interface {
	Len() int
	// Slice returns the rows from one up to another. It shares their values.
	Slice(a *Arena, from, to int) Vector
	// Take returns the given rows, which may repeat and be in any order.
	Take(a *Arena, rows []uint32) Vector
	// Bytes returns the memory that the values hold.
	Bytes() int

	// compare and appendKey take flat vectors only: see Compare and AppendKey.
	compare(i int, other Vector, j int, nulls NullOrder) int
	appendKey(key []byte, i int) []byte
}

// A Builder is a flat vector that owns its memory and can grow.
// What is appended is copied. It must have the builder's type, in any encoding.
type Builder interface {
	Vector
	Append(src Vector)
	AppendRows(src Vector, rows []uint32)
	AppendRow(src Vector, i int)
	// AppendZeros adds rows that are zero, empty or NULL.
	AppendZeros(n int)
	// Reset empties the builder and keeps its memory.
	Reset()
	// Free gives the builder's memory back before its account is closed. It must not be used again.
	Free()
}

// New returns an empty builder for a type. Its memory is on the heap and counts against no limit.
func New(t *types.Type) Builder { return NewIn(nil, t) }

// NewIn returns an empty builder that grows within an account's budget, and panics with ErrLimit
// rather than exceed it. Its rows last until the account is closed, and views of them only
// until it next grows, so what is appended must not be a view of the builder itself.
func NewIn(account *memory.Account, t *types.Type) Builder {
	switch t.Kind {
	case types.KindString, types.KindAggregateFunction:
		return &Strings{Offsets: []int{0}, account: account}
	case types.KindFixedString:
		return &Strings{Offsets: []int{0}, zeroLength: t.Length, account: account}
	case types.KindNullable:
		return &Nullable{Values: NewIn(account, t.Elem()), account: account}
	case types.KindLowCardinality:
		return NewIn(account, t.Elem())
	case types.KindArray, types.KindMap, types.KindQBit:
		return &Array{Offsets: []int{0}, Elems: NewIn(account, t.Elem()), account: account}
	case types.KindTuple:
		return &Tuple{Fields: newAll(account, t.Elems)}
	case types.KindJSON:
		return &Tuple{Fields: append(newAll(account, t.Elems), NewIn(account, types.Map(types.String, types.Dynamic)))}
	case types.KindVariant, types.KindDynamic:
		return &Variant{Types: slices.Clip(t.Elems), Members: newAll(account, t.Elems), account: account}
	}
	return newFixed(account, t.Storage())
}

func newAll(account *memory.Account, list []*types.Type) []Vector {
	vectors := make([]Vector, len(list))
	for i, t := range list {
		vectors[i] = NewIn(account, t)
	}
	return vectors
}

func newFixed(account *memory.Account, storage *types.Type) Builder {
	switch storage.Kind {
	case types.KindUInt8:
		return &Fixed[uint8]{account: account}
	case types.KindUInt16:
		return &Fixed[uint16]{account: account}
	case types.KindUInt32:
		return &Fixed[uint32]{account: account}
	case types.KindUInt64:
		return &Fixed[uint64]{account: account}
	case types.KindUInt128:
		return &Fixed[wide.Uint128]{account: account}
	case types.KindUInt256:
		return &Fixed[wide.Uint256]{account: account}
	case types.KindInt8:
		return &Fixed[int8]{account: account}
	case types.KindInt16:
		return &Fixed[int16]{account: account}
	case types.KindInt32:
		return &Fixed[int32]{account: account}
	case types.KindInt64:
		return &Fixed[int64]{account: account}
	case types.KindInt128:
		return &Fixed[wide.Int128]{account: account}
	case types.KindInt256:
		return &Fixed[wide.Int256]{account: account}
	case types.KindFloat32:
		return &Fixed[float32]{account: account}
	case types.KindFloat64:
		return &Fixed[float64]{account: account}
	}
	panic(fmt.Sprintf("vector: %s is not a storage type", storage))
}

// Clone copies v, which has type t, into a new builder.
func Clone(t *types.Type, v Vector) Builder {
	clone := New(t)
	clone.Append(v)
	return clone
}

// Default returns the value that SQL gives t when there is no other: zero, empty or
// NULL, but an enum's first member.
func Default(t *types.Type) Vector {
	switch t.Kind {
	case types.KindEnum8:
		return Of(int8(t.Enum.Members[0].Value))
	case types.KindEnum16:
		return Of(t.Enum.Members[0].Value)
	case types.KindTuple:
		tuple := &Tuple{Rows: 1}
		for _, field := range t.Elems {
			tuple.Fields = append(tuple.Fields, Default(field))
		}
		return tuple
	}
	zero := New(t)
	zero.AppendZeros(1)
	return zero
}

// A NullOrder says where NULL and NaN sort.
type NullOrder int

// NULL lies further out than NaN on either side.
const (
	NullsLow  NullOrder = -1
	NullsHigh NullOrder = 1
)

// Compare orders row i of a against row j of b, which has the same type.
func Compare(a Vector, i int, b Vector, j int, nulls NullOrder) int {
	a, i = Locate(a, i)
	b, j = Locate(b, j)
	return a.compare(i, b, j, nulls)
}

// AppendKey appends bytes that are the same for two values of one type exactly if they
// belong to one group. No key is the prefix of another, so keys can be joined.
func AppendKey(key []byte, v Vector, i int) []byte {
	v, i = Locate(v, i)
	return v.appendKey(key, i)
}

// IsNull reports whether row i is NULL.
func IsNull(v Vector, i int) bool {
	v, i = Locate(v, i)
	switch v := v.(type) {
	case *Nullable:
		return v.Nulls[i] != 0
	case *Variant:
		return v.Tags[i] == NullTag
	}
	return false
}
