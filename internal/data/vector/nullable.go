package vector

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Nullable holds values that may be NULL.
type Nullable struct {
	Nulls   []uint8 // 1 for NULL, else 0
	Values  Vector  // never a Const or Dict; arbitrary where a row is NULL
	account *memory.Account
}

func (v *Nullable) values() Builder { return v.Values.(Builder) }

func (v *Nullable) Len() int   { return len(v.Nulls) }
func (v *Nullable) Bytes() int { return cap(v.Nulls) + v.Values.Bytes() }

func (v *Nullable) Reset() {
	v.Nulls = v.Nulls[:0]
	v.values().Reset()
}

func (v *Nullable) Free() {
	memory.Free(v.account, v.Nulls)
	v.values().Free()
}

func (v *Nullable) Slice(a *Arena, from, to int) Vector {
	return &Nullable{Nulls: v.Nulls[from:to:to], Values: v.Values.Slice(a, from, to)}
}

func (v *Nullable) Take(a *Arena, rows []uint32) Vector {
	return &Nullable{Nulls: Gather(a, v.Nulls, rows), Values: v.Values.Take(a, rows)}
}

func (v *Nullable) Append(src Vector) {
	if appendEncoded(v, src) {
		return
	}
	from := src.(*Nullable)
	v.Nulls = appendIn(v.account, v.Nulls, from.Nulls)
	v.values().Append(from.Values)
}

func (v *Nullable) AppendRows(src Vector, rows []uint32) {
	src, rows = locateRows(src, rows)
	from := src.(*Nullable)
	v.Nulls = memory.Grow(v.account, v.Nulls, len(rows))
	v.Nulls = appendGathered(v.Nulls, from.Nulls, rows)
	v.values().AppendRows(from.Values, rows)
}

func (v *Nullable) AppendRow(src Vector, i int) {
	src, i = Locate(src, i)
	from := src.(*Nullable)
	v.addFlag(from.Nulls[i])
	v.values().AppendRow(from.Values, i)
}

func (v *Nullable) AppendZeros(n int) {
	for range n {
		v.addFlag(1)
	}
	v.values().AppendZeros(n)
}

func (v *Nullable) addFlag(null uint8) { v.Nulls = append(memory.Grow(v.account, v.Nulls, 1), null) }

func (v *Nullable) compare(i int, other Vector, j int, nulls NullOrder) int {
	right := other.(*Nullable)
	if v.Nulls[i]|right.Nulls[j] != 0 {
		return (int(v.Nulls[i]) - int(right.Nulls[j])) * int(nulls)
	}
	return v.Values.compare(i, right.Values, j, nulls)
}

func (v *Nullable) appendKey(key []byte, i int) []byte {
	if v.Nulls[i] != 0 {
		return append(key, 1)
	}
	return v.Values.appendKey(append(key, 0), i)
}

// SplitNulls returns v's values without Nullable around them, and its NULL flags, which
// are nil if v is not Nullable. A Const or Dict of values stays one.
func SplitNulls(a *Arena, v Vector) (values Vector, nulls []uint8) {
	switch v := v.(type) {
	case *Nullable:
		return v.Values, v.Nulls
	case *Const:
		if inner, ok := v.Value.(*Nullable); ok {
			return &Const{inner.Values, v.Rows}, Fill(a, inner.Nulls[0], v.Rows)
		}
	case *Dict:
		if inner, ok := v.Values.(*Nullable); ok {
			return v.Over(inner.Values), Spread(a, v, inner.Nulls)
		}
	}
	return v, nil
}

// WithoutNulls returns the values of the rows that are not NULL.
func WithoutNulls(a *Arena, v Vector) Vector {
	values, nulls := SplitNulls(a, v)
	if nulls == nil {
		return values
	}
	present := Alloc[uint8](a, len(nulls))
	simd.Not(present, nulls)
	return values.Take(a, Select(a, present))
}
