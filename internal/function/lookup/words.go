package lookup

import (
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/simd"
	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/internal/view"
)

const (
	// fewKeys is how many vector comparisons cost less than a look-up for each row.
	fewKeys = 8
	// denseSpan is the range of keys that is always given a slot for each value.
	denseSpan = 1 << 12
	golden    = 0x9e3779b97f4a7c15
)

// words holds keys of up to 64 bits: by their distance from the least if they lie close
// together, else in a hash table with linear probing.
type words struct {
	few []uint64

	least  uint64
	dense  []uint32 // ends with a 0 for all values out of range
	hashed []slot
	shift  uint
}

type slot struct {
	key   uint64
	place uint32 // 0 if the slot is free
}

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

func newWords(all vector.Raw, rows []uint32) *words {
	keys := vector.Gather(nil, wordsOf(nil, all), rows)
	w := &words{dense: []uint32{0}}
	if len(keys) == 0 {
		return w
	}
	if len(keys) <= fewKeys {
		w.few = keys
	}
	least, greatest := simd.MinMax(keys)
	if span := greatest - least; span < uint64(max(denseSpan, 16*len(keys))) {
		w.least, w.dense = least, make([]uint32, span+2)
		for i, key := range slices.Backward(keys) {
			w.dense[key-least] = rows[i] + 1
		}
		return w
	}
	size := bits.Len(uint(max(3*len(keys), 255)))
	w.hashed, w.shift = make([]slot, 1<<size), uint(64-size)
	for i, key := range slices.Backward(keys) {
		*w.slotOf(key) = slot{key, rows[i] + 1}
	}
	return w
}

func (w *words) slotOf(key uint64) *slot {
	for at := (key ^ key>>32) * golden >> w.shift; ; at++ {
		if s := &w.hashed[at&uint64(len(w.hashed)-1)]; s.place == 0 || s.key == key {
			return s
		}
	}
}

func (w *words) find(places []uint32, values []uint64) {
	if w.hashed != nil {
		for i, value := range values {
			places[i] = w.slotOf(value).place
		}
		return
	}
	dense, least := w.dense, w.least
	for i, value := range values {
		places[i] = dense[min(value-least, uint64(len(dense)-1))]
	}
}

func (w *words) compare(a *vector.Arena, mask []uint8, v vector.Raw) {
	clear(mask)
	equal, data := vector.Alloc[uint8](a, len(mask)), v.Data()
	for _, key := range w.few {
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
