package vector

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Mask returns a byte for each row of a vector of numbers, which is not 0 where the
// row is true: neither zero nor NULL. It may share v's memory.
func Mask(a *Arena, v Vector) []uint8 {
	switch v := v.(type) {
	case *Fixed[uint8]:
		return v.Values
	case *Const:
		return Fill(a, Mask(a, v.Value)[0], v.Rows)
	case *Dict:
		return Spread(a, v, Mask(a, v.Values))
	case *Nullable:
		mask := Alloc[uint8](a, v.Len())
		simd.AndNot(mask, Mask(a, v.Values), v.Nulls)
		return mask
	case *Fixed[float32]:
		return nonZero(a, v.Values)
	case *Fixed[float64]:
		return nonZero(a, v.Values)
	}
	raw := v.(Raw)
	mask, data, width := Alloc[uint8](a, raw.Len()), raw.Data(), raw.Width()
	var zero [32]byte
	for i := range mask {
		if mask[i] = 1; bytes.Equal(data[i*width:][:width], zero[:width]) {
			mask[i] = 0
		}
	}
	return mask
}

func nonZero[T Native](a *Arena, values []T) []uint8 {
	mask := Alloc[uint8](a, len(values))
	simd.Compare(mask, values, simd.NotEqual, 0)
	return mask
}

// Select returns the numbers of the rows that are true in a mask.
func Select(a *Arena, mask []uint8) []uint32 { return simd.Rows(Alloc[uint32](a, len(mask)), mask) }

// Filter returns the rows that are true in a mask. It may share their memory.
func (b Batch) Filter(a *Arena, mask []uint8) Batch {
	if simd.Count(mask) == b.Rows {
		return b
	}
	rows := Select(a, mask)
	return Batch{mapAll(b.Columns, func(v Vector) Vector { return keep(a, v, mask, rows) }), len(rows)}
}

// keep is Take for the rows that are true in a mask. It copies nothing where a filter has dropped just
// the empty strings or the defaults.
func keep(a *Arena, v Vector, mask []uint8, rows []uint32) Vector {
	many := len(rows) > len(mask)/4 // so that a quick pass over all rows beats fetching these
	switch v := v.(type) {
	case Raw:
		if many && v.Width() <= 8 && view.Shared {
			mark, size := a.Mark(), len(rows)*v.Width()
			if kept := Alloc[byte](a, size+simd.Slack); simd.Compress(kept, v.Data(), v.Width(), mask) {
				return v.FromData(kept[:size])
			}
			a.Rewind(mark)
		}
	case *Nullable:
		return &Nullable{Nulls: keep(a, Of(v.Nulls...), mask, rows).(*Fixed[uint8]).Values, Values: keep(a, v.Values, mask, rows)}
	case *Strings:
		if many {
			if numbers := v.AsNumbers(); numbers != nil {
				return &Strings{Offsets: v.Offsets[: len(rows)+1 : len(rows)+1], Data: keep(a, numbers, mask, rows).(Raw).Data()}
			}
		}
		if adjacent := v.takeAdjacent(a, rows); adjacent != nil {
			return adjacent
		}
	case *Dict:
		if v.Sparse != nil && slices.Equal(rows, v.Sparse) {
			return v.Values.Slice(a, 1, 1+len(rows))
		}
	}
	return v.Take(a, rows)
}

// Scatter undoes Take: it returns a vector of total rows, of which the given ones,
// in ascending order and at least one, hold v's values. The rest are arbitrary.
func Scatter(a *Arena, v Vector, rows []uint32, total int) Vector {
	source := Zeros[uint32](a, total)
	for i, row := range rows {
		source[row] = uint32(i)
	}
	if dict, ok := v.(*Dict); ok {
		return dict.Take(a, source)
	}
	if _, ok := v.(*Const); ok {
		return v.Take(a, source)
	}
	return &Dict{Values: v, Codes: source}
}

// UnionMask returns the union of two masks, each of which may be nil.
func UnionMask(a *Arena, left, right []uint8) []uint8 {
	if right == nil {
		return left
	}
	if left == nil {
		return right
	}
	union := Alloc[uint8](a, len(left))
	simd.Or(union, left, right)
	return union
}
