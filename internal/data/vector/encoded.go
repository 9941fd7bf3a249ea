package vector

import (
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Const is one value, repeated.
type Const struct {
	Value Vector // one row; never a Const or Dict
	Rows  int
}

// Repeat returns the single value of v as a Const of the given rows.
func Repeat(v Vector, rows int) *Const { return &Const{Unwrap(nil, v), rows} }

func (v *Const) Len() int                            { return v.Rows }
func (v *Const) Bytes() int                          { return v.Value.Bytes() }
func (v *Const) Slice(_ *Arena, from, to int) Vector { return &Const{v.Value, to - from} }
func (v *Const) Take(_ *Arena, rows []uint32) Vector { return &Const{v.Value, len(rows)} }
func (v *Const) appendKey(key []byte, i int) []byte  { return AppendKey(key, v, i) }

func (v *Const) compare(i int, other Vector, j int, nulls NullOrder) int {
	return Compare(v, i, other, j, nulls)
}

// Dict is dictionary-coded: row i is row Codes[i] of Values. Values may repeat, and may
// hold entries that no row uses.
//
// LowCardinality columns are read as a Dict, and so are sparse ones, with the default
// as entry 0 and the stored values after it.
type Dict struct {
	Values Vector // never a Const or Dict
	Codes  []uint32
	// ID, unless 0, is shared by exactly the vectors that have these Values, so that
	// what was worked out for the entries in one batch can serve the next.
	ID uint64
	// Sparse, unless nil, says that row Sparse[i] has entry i+1 and every other row entry 0.
	// It ascends. With it, work can follow the stored values instead of the rows.
	Sparse []uint32
}

// Over returns the same codes over other entries, such as the results of a function.
func (v *Dict) Over(entries Vector) *Dict {
	return &Dict{Values: entries, Codes: v.Codes, Sparse: v.Sparse}
}

var lastDictID atomic.Uint64

// NewDictID returns an ID that no dictionary has had.
func NewDictID() uint64 { return lastDictID.Add(1) }

func (v *Dict) Len() int                           { return len(v.Codes) }
func (v *Dict) Bytes() int                         { return 4*cap(v.Codes) + v.Values.Bytes() }
func (v *Dict) appendKey(key []byte, i int) []byte { return AppendKey(key, v, i) }

func (v *Dict) Slice(_ *Arena, from, to int) Vector {
	return &Dict{Values: v.Values, Codes: v.Codes[from:to:to], ID: v.ID}
}

func (v *Dict) Take(a *Arena, rows []uint32) Vector {
	return &Dict{Values: v.Values, Codes: Gather(a, v.Codes, rows), ID: v.ID}
}

func (v *Dict) compare(i int, other Vector, j int, nulls NullOrder) int {
	return Compare(v, i, other, j, nulls)
}

// UsesAll reports whether every entry is known to be some row's.
func (v *Dict) UsesAll() bool { return v.Sparse != nil && len(v.Sparse) < len(v.Codes) }

// Spread returns, for each row of v, the value that its entry has.
func Spread[T view.Element](a *Arena, v *Dict, byEntry []T) []T {
	if v.Sparse == nil {
		return Gather(a, byEntry, v.Codes)
	}
	byRow := Fill(a, byEntry[0], len(v.Codes))
	for i, row := range v.Sparse {
		byRow[row] = byEntry[i+1]
	}
	return byRow
}

// Used returns the same rows over only the entries that they use.
func (v *Dict) Used(a *Arena) *Dict {
	if v.UsesAll() {
		return v
	}
	renumbered := Zeros[uint32](a, v.Values.Len())
	for _, code := range v.Codes {
		renumbered[code] = 1
	}
	entries := Alloc[uint32](a, len(renumbered))[:0]
	for code, used := range renumbered {
		if renumbered[code] = uint32(len(entries)); used != 0 {
			entries = append(entries, uint32(code))
		}
	}
	if len(entries) == len(renumbered) {
		return v
	}
	return &Dict{Values: v.Values.Take(a, entries), Codes: Gather(a, renumbered, v.Codes)}
}

// Locate returns the vector and row that hold row i of v, behind any Const or Dict.
func Locate(v Vector, i int) (Vector, int) {
	switch v := v.(type) {
	case *Const:
		return v.Value, 0
	case *Dict:
		return v.Values, int(v.Codes[i])
	}
	return v, i
}

// appendEncoded appends src without expanding it first, and reports whether it is a Const or Dict.
func appendEncoded(dst Builder, src Vector) bool {
	switch src := src.(type) {
	case *Const:
		dst.AppendRows(src.Value, make([]uint32, src.Rows))
	case *Dict:
		dst.AppendRows(src.Values, src.Codes)
	default:
		return false
	}
	return true
}

func locateRows(v Vector, rows []uint32) (Vector, []uint32) {
	switch v := v.(type) {
	case *Const:
		return v.Value, make([]uint32, len(rows))
	case *Dict:
		return v.Values, Gather(nil, v.Codes, rows)
	}
	return v, rows
}

// Unwrap expands a Const or Dict. The vectors inside the result may still be encoded.
func Unwrap(a *Arena, v Vector) Vector {
	switch v := v.(type) {
	case *Const:
		if v.Rows == 1 {
			return v.Value
		}
		return v.Value.Take(a, Zeros[uint32](a, v.Rows))
	case *Dict:
		return v.Values.Take(a, v.Codes)
	}
	return v
}

// Flatten expands every Const and Dict in v, at any depth.
func Flatten(a *Arena, v Vector) Vector {
	flatten := func(v Vector) Vector { return Flatten(a, v) }
	switch v := Unwrap(a, v).(type) {
	case *Nullable:
		return &Nullable{Nulls: v.Nulls, Values: flatten(v.Values)}
	case *Array:
		return &Array{Offsets: v.Offsets, Elems: flatten(v.Elems)}
	case *Tuple:
		return &Tuple{mapAll(v.Fields, flatten), v.Rows}
	case *Variant:
		return &Variant{Types: v.Types, Members: mapAll(v.Members, flatten), Tags: v.Tags, Index: v.Index}
	default:
		return v
	}
}

// Fill returns n copies of a value.
func Fill[T view.Element](a *Arena, value T, n int) []T {
	values := Alloc[T](a, n)
	SetAll(values, value)
	return values
}

// SetAll sets each of values, by ever longer copies.
func SetAll[T view.Element](values []T, value T) {
	done := min(len(values), 8)
	for i := range done {
		values[i] = value
	}
	for ; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

// Refer is Take that copies no strings or arrays.
func Refer(a *Arena, v Vector, rows []uint32) Vector {
	switch v.(type) {
	case Raw, *Const, *Dict:
		return v.Take(a, rows)
	}
	return &Dict{Values: v, Codes: rows}
}
