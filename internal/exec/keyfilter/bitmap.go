package keyfilter

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A bitmap is the exact set of some integers that lie close together.
type bitmap struct {
	least uint64
	size  uint64   // of the range
	words []uint32 // bit i is for least+i; bit size is never set
	full  bool     // all of the range is in the set
}

// newBitmap returns nil unless there are bounds, and they are close enough for so many values.
func newBitmap(account *memory.Account, bounds vector.Vector, rows int) *bitmap {
	if bounds == nil {
		return nil
	}
	// While it fits the second-level cache, a bitmap is quicker than a Bloom filter even if far larger.
	most := min(1<<19+1024*uint64(rows), 1<<23+32*uint64(rows), 1<<31)
	ends := wordsOf(nil, bounds)
	if span := ends[1] - ends[0]; span < most {
		return &bitmap{least: ends[0], size: span + 1, words: memory.Make[uint32](account, int((span+1)/32+1))}
	}
	return nil
}

func (b *bitmap) add(a *vector.Arena, values vector.Vector) {
	for _, word := range wordsOf(a, values) {
		at := word - b.least
		b.words[at/32] |= 1 << (at % 32)
	}
}

// seal follows the last add, and reports whether the set is a whole range.
func (b *bitmap) seal() bool {
	count := 0
	for _, word := range b.words {
		count += bits.OnesCount32(word)
	}
	b.full = uint64(count) == b.size
	return b.full
}

func (b *bitmap) test(_ *vector.Arena, mask []uint8, values vector.Vector) {
	switch v := values.(type) {
	case *vector.Fixed[int8]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[int16]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[int32]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[int64]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[uint8]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[uint16]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[uint32]:
		testBits(b, mask, v.Values)
	case *vector.Fixed[uint64]:
		testBits(b, mask, v.Values)
	}
}

func testBits[T vector.Integer](b *bitmap, mask []uint8, values []T) {
	least, size := b.least, b.size
	if lo, hi := T(least), T(least+size-1); b.full && uint64(lo) == least && uint64(hi) == least+size-1 {
		simd.Between(mask, values, lo, hi)
		return
	}
	simd.LookUpBits(mask, values, least, uint32(size), b.words)
}
