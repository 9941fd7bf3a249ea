package keyfilter

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// bloomBits is the least room for each value. It lets about one other value in a hundred pass.
const bloomBits = 12

// A bloom is a blocked Bloom filter: each value sets four bits of one word, so a test is one load.
type bloom []uint64

func newBloom(account *memory.Account, rows int) bloom {
	return memory.Make[uint64](account, 1<<bits.Len64(uint64(rows)*bloomBits/64))
}

func (b bloom) locate(word uint64) (at int, pattern uint64) {
	const goldenRatio, e = 0x9e3779b97f4a7c15, 0xb7e151628aed2a6b // their fractions
	hi, lo := bits.Mul64(word^goldenRatio, word^e)
	hash := hi ^ lo
	return int(hash>>24) & (len(b) - 1), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (b bloom) add(a *vector.Arena, values vector.Vector) {
	for _, word := range digests(a, values) {
		at, pattern := b.locate(word)
		b[at] |= pattern
	}
}

func (b bloom) test(a *vector.Arena, mask []uint8, values vector.Vector) {
	for i, word := range digests(a, values) {
		at, pattern := b.locate(word)
		var passed uint8
		if pattern&^b[at] == 0 {
			passed = 1
		}
		mask[i] = passed
	}
}

// digests returns a word for each value. Equal values have the same.
func digests(a *vector.Arena, values vector.Vector) []uint64 {
	if words := wordsOf(a, values); words != nil {
		return words
	}
	words := vector.Alloc[uint64](a, values.Len())
	switch v := values.(type) {
	case *vector.Strings:
		simd.HashStrings(words, v.Offsets, v.Data)
	case vector.Raw:
		data, width := v.Data(), v.Width()
		for i := range words {
			words[i] = simd.Hash(data[i*width:][:width])
		}
	}
	return words
}
