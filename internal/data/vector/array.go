package vector

import (
	"cmp"
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/memory"
)

// Array holds arrays back to back. Row i is the elements from Offsets[i] up to
// Offsets[i+1]. Offsets starts with 0 and ends with Elems.Len().
type Array struct {
	Offsets []int
	Elems   Vector
	account *memory.Account
}

// ArrayOf returns one array of the given elements.
func ArrayOf(elems Vector) *Array { return &Array{Offsets: []int{0, elems.Len()}, Elems: elems} }

func (v *Array) elems() Builder { return v.Elems.(Builder) }

func (v *Array) Len() int   { return len(v.Offsets) - 1 }
func (v *Array) Bytes() int { return 8*cap(v.Offsets) + v.Elems.Bytes() }

func (v *Array) Reset() {
	v.Offsets = v.Offsets[:1]
	v.elems().Reset()
}

func (v *Array) Free() {
	memory.Free(v.account, v.Offsets)
	v.elems().Free()
}

func (v *Array) Slice(a *Arena, from, to int) Vector {
	return &Array{Offsets: sliceOffsets(a, v.Offsets, from, to), Elems: v.Elems.Slice(a, v.Offsets[from], v.Offsets[to])}
}

func (v *Array) Take(a *Arena, rows []uint32) Vector {
	offsets, elems := append(Alloc[int](a, len(rows)+1)[:0], 0), Alloc[uint32](a, spanned(v.Offsets, rows))
	return &Array{Offsets: v.elemsOf(offsets, elems, rows), Elems: v.Elems.Take(a, elems)}
}

// elemsOf continues offsets with the given rows, and fills elems with the positions of their elements.
func (v *Array) elemsOf(offsets []int, elems, rows []uint32) []int {
	base := offsets[len(offsets)-1]
	elems = elems[:0]
	for _, row := range rows {
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			elems = append(elems, uint32(i))
		}
		offsets = append(offsets, base+len(elems))
	}
	return offsets
}

func (v *Array) Append(src Vector) {
	if appendEncoded(v, src) {
		return
	}
	from := src.(*Array)
	v.Offsets = appendOffsets(v.account, v.Offsets, from.Offsets)
	v.elems().Append(from.Elems)
}

func (v *Array) AppendRows(src Vector, rows []uint32) {
	src, rows = locateRows(src, rows)
	from := src.(*Array)
	elems := memory.Alloc[uint32](v.account, spanned(from.Offsets, rows))
	defer memory.Free(v.account, elems)
	v.Offsets = memory.Grow(v.account, v.Offsets, len(rows))
	v.Offsets = from.elemsOf(v.Offsets, elems, rows)
	v.elems().AppendRows(from.Elems, elems)
}

func (v *Array) AppendRow(src Vector, i int) {
	src, i = Locate(src, i)
	from, elems := src.(*Array), v.elems()
	for at := from.Offsets[i]; at < from.Offsets[i+1]; at++ {
		elems.AppendRow(from.Elems, at)
	}
	v.endRow()
}

func (v *Array) AppendZeros(n int) {
	for range n {
		v.endRow()
	}
}

func (v *Array) endRow() { v.Offsets = append(memory.Grow(v.account, v.Offsets, 1), v.Elems.Len()) }

func (v *Array) compare(i int, other Vector, j int, nulls NullOrder) int {
	right := other.(*Array)
	leftLen, rightLen := v.Offsets[i+1]-v.Offsets[i], right.Offsets[j+1]-right.Offsets[j]
	for k := range min(leftLen, rightLen) {
		if order := Compare(v.Elems, v.Offsets[i]+k, right.Elems, right.Offsets[j]+k, nulls); order != 0 {
			return order
		}
	}
	return cmp.Compare(leftLen, rightLen)
}

func (v *Array) appendKey(key []byte, i int) []byte {
	key = binary.AppendUvarint(key, uint64(v.Offsets[i+1]-v.Offsets[i]))
	for at := v.Offsets[i]; at < v.Offsets[i+1]; at++ {
		key = AppendKey(key, v.Elems, at)
	}
	return key
}
