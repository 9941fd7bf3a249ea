// Package keyfilter sums up the values that the build side of a join has in one key, so that
// the scans of the other side can drop the rows that will find no match.
package keyfilter

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

const (
	// listedRows bounds Filter.Values. More would rule out few granules.
	listedRows = 1 << 13
	// pieceRows is how many values are added at a time.
	pieceRows = 8192
	// sparseRows: below one live row in so many, only those are tested.
	sparseRows = 6
)

// A Filter passes all values that it was made from, and few others. It is safe for concurrent use.
type Filter struct {
	// Type is that of the values, without Nullable.
	Type *types.Type
	// PassesNull says whether NULL is among the values.
	PassesNull bool
	// Values holds the others, with repeats, if they are few and not all of a range. Otherwise it is nil.
	Values vector.Vector
	// Bounds holds the least and the greatest of them if they are stored as integers. Otherwise it is nil.
	Bounds vector.Vector

	set set
}

// A set is the part of a filter that tests flat vectors without NULLs.
type set interface {
	add(a *vector.Arena, values vector.Vector)
	test(a *vector.Arena, mask []uint8, values vector.Vector)
}

// New returns the filter of a flat vector of numbers or strings. It lasts as long as those and the account.
// A NULL among the values counts only if nullSafe is set.
func New(a *vector.Arena, account *memory.Account, t *types.Type, column vector.Vector, nullSafe bool) *Filter {
	defer a.Rewind(a.Mark())
	f, rows := &Filter{Type: t.Plain().Bare()}, column.Len()
	if _, nulls := vector.SplitNulls(a, column); nullSafe {
		f.PassesNull = simd.Count(nulls) > 0
	}
	pieces := func(yield func(vector.Vector) bool) {
		for from, mark := 0, a.Mark(); from < rows; from += pieceRows {
			if values := withoutNulls(a, column.Slice(a, from, min(from+pieceRows, rows))); values.Len() > 0 && !yield(values) {
				return
			}
			a.Rewind(mark)
		}
	}
	for values := range pieces {
		if f.Bounds = widenBounds(f.Bounds, values); f.Bounds == nil {
			break
		}
	}
	bits := newBitmap(account, f.Bounds, rows)
	if f.set = bits; bits == nil {
		f.set = newBloom(account, rows)
	}
	for values := range pieces {
		f.set.add(a, values)
	}
	if (bits == nil || !bits.seal()) && rows <= listedRows {
		f.Values = withoutNulls(nil, column)
	}
	return f
}

func withoutNulls(a *vector.Arena, column vector.Vector) vector.Vector {
	values, nulls := vector.SplitNulls(a, column)
	if simd.Count(nulls) == 0 {
		return values
	}
	present := vector.Alloc[uint8](a, len(nulls))
	simd.Not(present, nulls)
	return values.Take(a, vector.Select(a, present))
}

// Test returns the mask of the rows that pass. The column has the filter's type, Nullable or not, or is
// of narrower integers. Rows that are false in live, unless that is nil, get an arbitrary answer.
func (f *Filter) Test(a *vector.Arena, column vector.Vector, live []uint8) []uint8 {
	if dict, ok := column.(*vector.Dict); ok && dict.Values.Len() < dict.Len() {
		return vector.Spread(a, dict, f.Test(a, dict.Values, nil))
	}
	mask := vector.Alloc[uint8](a, column.Len())
	defer a.Rewind(a.Mark())
	if bits, ok := f.set.(*bitmap); live != nil && (!ok || !bits.full) && simd.Count(live)*sparseRows < len(live) {
		rows := vector.Select(a, live)
		for i, passed := range f.Test(a, column.Take(a, rows), nil) {
			mask[rows[i]] = passed
		}
		return mask
	}
	values, nulls := vector.SplitNulls(a, vector.Unwrap(a, column))
	f.set.test(a, mask, values)
	switch {
	case nulls == nil:
	case f.PassesNull:
		simd.Or(mask, mask, nulls)
	default:
		simd.AndNot(mask, mask, nulls)
	}
	return mask
}
