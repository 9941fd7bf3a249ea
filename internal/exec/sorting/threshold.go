package sorting

import (
	"bytes"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Threshold is the last of the first N rows found so far, by any worker. Only rows that come
// before it can still be wanted. It only ever tightens, and is safe for concurrent use.
type Threshold struct {
	order Order
	row   atomic.Pointer[[]vector.Vector]
}

// NewThreshold returns a threshold that admits everything as yet.
func NewThreshold(order Order) *Threshold { return &Threshold{order: order} }

// Bound returns the threshold's value in the first key, or nil while there is none.
func (t *Threshold) Bound() vector.Vector {
	if row := t.row.Load(); row != nil {
		return (*row)[t.order[0].Column]
	}
	return nil
}

// Admits returns a mask of the values of the first key whose rows may still be wanted,
// or nil while all may be. A source can use it to skip the rest of its work on a row.
func (t *Threshold) Admits(a *vector.Arena, values vector.Vector) []uint8 {
	bound := t.Bound()
	if bound == nil {
		return nil
	}
	return t.order[0].precedes(a, values, bound, len(t.order) > 1)
}

// tighten moves the threshold to a row, which it keeps, unless it is there or beyond already.
func (t *Threshold) tighten(row []vector.Vector) {
	for {
		old := t.row.Load()
		if old != nil && t.order.Compare(row, 0, *old, 0) >= 0 || t.row.CompareAndSwap(old, &row) {
			return
		}
	}
}

// survivors returns the rows that come before the threshold.
func (t *Threshold) survivors(a *vector.Arena, batch vector.Batch) []uint32 {
	row := t.row.Load()
	if row == nil {
		return vector.Sequence(a, batch.Rows)
	}
	return vector.Select(a, t.order.Precedes(a, batch.Columns, *row))
}

// Precedes marks the rows that come before a given one. Later keys are looked at only on a tie.
func (o Order) Precedes(a *vector.Arena, columns, row []vector.Vector) []uint8 {
	key := o[0]
	values, bound := columns[key.Column], row[key.Column]
	mask := key.precedes(a, values, bound, len(o) > 1)
	if len(o) == 1 || simd.Count(mask) == 0 {
		return mask
	}
	before := key.precedes(a, values, bound, false)
	simd.AndNot(mask, mask, before)
	if ties := vector.Select(a, mask); len(ties) > 0 {
		for i, keep := range o[1:].Precedes(a, o[1:].keysOf(a, columns, ties).Columns, row) {
			before[ties[i]] = keep
		}
	}
	return before
}

// precedes marks the values that come before bound, or with orEqual, not after it.
func (k Key) precedes(a *vector.Arena, values, bound vector.Vector, orEqual bool) []uint8 {
	switch v := values.(type) {
	case *vector.Const:
		return vector.Fill(a, k.precedes(a, v.Value, bound, orEqual)[0], v.Rows)
	case *vector.Dict:
		if v.Values.Len() > len(v.Codes) {
			return k.precedes(a, vector.Unwrap(a, v), bound, orEqual)
		}
		return vector.Gather(a, k.precedes(a, v.Values, bound, orEqual), v.Codes)
	case *vector.Nullable:
		if limit := bound.(*vector.Nullable); limit.Nulls[0] == 0 {
			mask := k.precedes(a, v.Values, limit.Values, orEqual)
			if k.nullsFirst() {
				simd.Or(mask, mask, v.Nulls)
			} else {
				simd.AndNot(mask, mask, v.Nulls)
			}
			return mask
		}
	}
	mask := vector.Alloc[uint8](a, values.Len())
	if !k.precedesAtOnce(mask, values, bound, orEqual) {
		for i := range mask {
			mask[i] = accepts(k.compare(values, i, bound, 0), orEqual)
		}
	}
	return mask
}

func (k Key) nullsFirst() bool { return k.Descending == (k.Nulls == vector.NullsHigh) }

func accepts(order int, orEqual bool) uint8 {
	if order < 0 || order == 0 && orEqual {
		return 1
	}
	return 0
}

// precedesAtOnce reports false for values that it has no loop for.
func (k Key) precedesAtOnce(mask []uint8, values, bound vector.Vector, orEqual bool) bool {
	switch v := values.(type) {
	case *vector.Fixed[uint8]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[uint16]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[uint32]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[uint64]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[int8]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[int16]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[int32]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[int64]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[float32]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Fixed[float64]:
		return numbersPrecede(mask, k, v, bound, orEqual)
	case *vector.Strings:
		stringsPrecede(mask, k, v, vector.StringAt(bound, 0), orEqual)
		return true
	}
	return false
}

func numbersPrecede[T vector.Native](mask []uint8, k Key, v *vector.Fixed[T], bound vector.Vector, orEqual bool) bool {
	limit := vector.At[T](bound, 0)
	if limit != limit {
		return false
	}
	// A NaN fails every comparison, so where it comes first the opposite one is negated.
	negate := k.nullsFirst()
	op := simd.Less
	switch greater, inclusive := k.Descending != negate, orEqual != negate; {
	case greater && inclusive:
		op = simd.GreaterOrEqual
	case greater:
		op = simd.Greater
	case inclusive:
		op = simd.LessOrEqual
	}
	if simd.Compare(mask, v.Values, op, limit); negate {
		simd.Not(mask, mask)
	}
	return true
}

// stringsPrecede decides most rows by their first eight bytes.
func stringsPrecede(mask []uint8, k Key, v *vector.Strings, bound []byte, orEqual bool) {
	var buffer [256]uint64
	flip, sign := uint64(0), 1
	if k.Descending {
		flip, sign = ^flip, -1
	}
	limit := simd.Prefix(bound, 0, len(bound)) ^ flip
	for from := 0; from < len(mask); from += len(buffer) {
		words := buffer[:min(len(buffer), len(mask)-from)]
		simd.Prefixes(words, v.Offsets[from:], v.Data, flip)
		simd.Compare(mask[from:], words, simd.Less, limit)
		for i, word := range words {
			if word == limit {
				mask[from+i] = accepts(sign*bytes.Compare(v.At(from+i), bound), orEqual)
			}
		}
	}
}
