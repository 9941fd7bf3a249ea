package vector

import (
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// MarkChanges sets mask[i] to 1 if row first+i differs, as [Compare] has it, from the row before.
// It leaves the rest of the mask alone, so that several columns can add to one. first is at least 1.
func MarkChanges(mask []uint8, v Vector, first int) {
	switch v := v.(type) {
	case *Fixed[float32], *Fixed[float64]: // equal values may differ in their bits
	case *Strings:
		simd.MarkChanges(mask, v.Offsets[first-1:], v.Data)
		return
	case Raw:
		MarkUnequal(mask, v.Data()[(first-1)*v.Width():], v.Width())
		return
	}
	for i := range mask {
		if mask[i] == 0 && Compare(v, first+i-1, v, first+i, NullsHigh) != 0 {
			mask[i] = 1
		}
	}
}

// MarkUnequal sets mask[i] to 1 if, of the values of a width in data, value i+1 has other bytes than value i.
func MarkUnequal(mask []uint8, data []byte, width int) {
	switch width {
	case 1:
		markUnequalWords(mask, data, 1)
	case 2:
		markUnequalWords(mask, view.Values[uint16](data), 1)
	case 4:
		markUnequalWords(mask, view.Values[uint32](data), 1)
	default:
		markUnequalWords(mask, view.Values[uint64](data), width/8)
	}
}

func markUnequalWords[T Unsigned](mask []uint8, words []T, perValue int) {
	nonZero := func(word T) uint8 { return uint8((uint64(word) | -uint64(word)) >> 63) }
	if perValue == 1 {
		previous := words[0]
		for i, word := range words[1:][:len(mask)] {
			mask[i] |= nonZero(word ^ previous)
			previous = word
		}
		return
	}
	for k := range perValue {
		for i := range mask {
			mask[i] |= nonZero(words[i*perValue+k] ^ words[(i+1)*perValue+k])
		}
	}
}
