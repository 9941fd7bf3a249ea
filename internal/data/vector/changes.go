package vector

import "github.com/mergetree/mergetree/internal/kernel/simd"

// MarkChanges sets mask[i] to 1 if row first+i differs, as [Compare] has it, from the row before.
// It leaves the rest of the mask alone, so that several columns can add to one. first is at least 1.
func MarkChanges(mask []uint8, v Vector, first int) {
	switch v := v.(type) {
	case *Fixed[float32], *Fixed[float64]: // equal values may differ in their bits
	case *Const:
		return
	case *Strings:
		simd.MarkChanges(mask, v.Offsets[first-1:], v.Data)
		return
	case Raw:
		simd.MarkUnequal(mask, v.Data()[(first-1)*v.Width():], v.Width())
		return
	}
	for i := range mask {
		if mask[i] == 0 && Compare(v, first+i-1, v, first+i, NullsHigh) != 0 {
			mask[i] = 1
		}
	}
}
