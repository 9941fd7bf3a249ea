package vector

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
)

// NullTag marks the rows of a Variant that are NULL.
const NullTag = 1<<16 - 1

// Variant holds values of several types. Row i is row Index[i] of Members[Tags[i]].
// Members may hold values that no row uses.
//
// For a Variant type, Types is its members. For Dynamic it is whichever distinct
// types this vector has met, in any order.
type Variant struct {
	Types   []*types.Type
	Members []Vector
	Tags    []uint16
	Index   []uint32
	account *memory.Account
}

func (v *Variant) Len() int { return len(v.Tags) }

func (v *Variant) Bytes() int {
	return 2*cap(v.Tags) + 4*cap(v.Index) + Batch{Columns: v.Members}.Bytes()
}

func (v *Variant) Reset() {
	v.Tags, v.Index = v.Tags[:0], v.Index[:0]
	for _, member := range v.Members {
		member.(Builder).Reset()
	}
}

func (v *Variant) Free() {
	memory.Free(v.account, v.Tags)
	memory.Free(v.account, v.Index)
	for _, member := range v.Members {
		member.(Builder).Free()
	}
}

func (v *Variant) Slice(_ *Arena, from, to int) Vector {
	return &Variant{Types: v.Types, Members: v.Members, Tags: v.Tags[from:to:to], Index: v.Index[from:to:to]}
}

func (v *Variant) Take(a *Arena, rows []uint32) Vector {
	return &Variant{Types: v.Types, Members: v.Members, Tags: Gather(a, v.Tags, rows), Index: Gather(a, v.Index, rows)}
}

// Add appends row i of src, a vector of type t, which becomes a member if it is none yet.
func (v *Variant) Add(t *types.Type, src Vector, i int) {
	tag := slices.IndexFunc(v.Types, t.Equal)
	if tag < 0 {
		if tag = len(v.Types); tag == NullTag {
			panic(errs.Limit("a Dynamic column holds more than %d types", NullTag))
		}
		v.Types, v.Members = append(v.Types, t), append(v.Members, NewIn(v.account, t))
	}
	v.addRow(tag, v.Members[tag].Len())
	v.Members[tag].(Builder).AppendRow(src, i)
}

func (v *Variant) addRow(tag, index int) {
	v.Tags = append(memory.Grow(v.account, v.Tags, 1), uint16(tag))
	v.Index = append(memory.Grow(v.account, v.Index, 1), uint32(index))
}

func (v *Variant) Append(src Vector) {
	for i := range src.Len() {
		v.AppendRow(src, i)
	}
}

func (v *Variant) AppendRows(src Vector, rows []uint32) {
	for _, row := range rows {
		v.AppendRow(src, int(row))
	}
}

func (v *Variant) AppendRow(src Vector, i int) {
	src, i = Locate(src, i)
	from := src.(*Variant)
	if tag := from.Tags[i]; tag == NullTag {
		v.AppendZeros(1)
	} else {
		v.Add(from.Types[tag], from.Members[tag], int(from.Index[i]))
	}
}

func (v *Variant) AppendZeros(n int) {
	for range n {
		v.addRow(NullTag, 0)
	}
}

// compare orders values of different types by the names of the types.
func (v *Variant) compare(i int, other Vector, j int, nulls NullOrder) int {
	right := other.(*Variant)
	leftTag, rightTag := v.Tags[i], right.Tags[j]
	if leftTag == NullTag || rightTag == NullTag {
		return cmp.Compare(leftTag, rightTag) * int(nulls)
	}
	if order := cmp.Compare(v.Types[leftTag].String(), right.Types[rightTag].String()); order != 0 {
		return order
	}
	return Compare(v.Members[leftTag], int(v.Index[i]), right.Members[rightTag], int(right.Index[j]), nulls)
}

func (v *Variant) appendKey(key []byte, i int) []byte {
	tag := v.Tags[i]
	if tag == NullTag {
		return append(key, 0)
	}
	return AppendKey(append(append(key, v.Types[tag].String()...), 0), v.Members[tag], int(v.Index[i]))
}
