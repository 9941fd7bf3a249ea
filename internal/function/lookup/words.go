package lookup

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	// fewKeys is how many vector comparisons cost less than a look-up for each row.
	fewKeys = 8
	// denseSpan is the range of keys that is always given a slot for each value.
	denseSpan = 1 << 12
)

// wordsOf returns the bits of each value.
func wordsOf(a *vector.Arena, v vector.Raw) []uint64 {
	switch data := v.Data(); v.Width() {
	case 1:
		return numeric.As[uint64](a, vector.Of(data...))
	case 2:
		return numeric.As[uint64](a, vector.Of(view.Values[uint16](data)...))
	case 4:
		return numeric.As[uint64](a, vector.Of(view.Values[uint32](data)...))
	default:
		return view.Values[uint64](data)
	}
}

// closeSlots prepares for narrow keys. If they lie close together it returns their distances from the least.
func (t *Table) closeSlots(keys vector.Vector) []uint32 {
	raw, ok := keys.(vector.Raw)
	if !ok || raw.Width() > 8 || raw.Len() == 0 {
		return nil
	}
	words := wordsOf(nil, raw)
	if len(words) <= fewKeys {
		t.few = words
	}
	least, greatest := simd.MinMax(words)
	if greatest-least >= uint64(max(denseSpan, 16*len(words))) {
		return nil
	}
	t.least, t.places = least, make([]uint32, greatest-least+2)
	slots := make([]uint32, len(words))
	for i, word := range words {
		slots[i] = uint32(word - least)
	}
	return slots
}

func (t *Table) compare(a *vector.Arena, mask []uint8, v vector.Raw) {
	clear(mask)
	equal, data := vector.Alloc[uint8](a, len(mask)), v.Data()
	for _, key := range t.few {
		switch v.Width() {
		case 1:
			simd.Compare(equal, data, simd.Equal, uint8(key))
		case 2:
			simd.Compare(equal, view.Values[uint16](data), simd.Equal, uint16(key))
		case 4:
			simd.Compare(equal, view.Values[uint32](data), simd.Equal, uint32(key))
		default:
			simd.Compare(equal, view.Values[uint64](data), simd.Equal, key)
		}
		simd.Or(mask, mask, equal)
	}
}
