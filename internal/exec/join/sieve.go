package join

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const (
	// From sievedRows on, a table of strings outgrows the cache, and a key that is not in it costs misses.
	sievedRows      = 1 << 12
	sieveBitsPerKey = 16
)

// A sieve has a bit set for the hash of each key, and so rules out most other keys with one load.
type sieve []uint64

func newSieve(hashes []uint64) sieve {
	s := make(sieve, 1<<bits.Len(uint(len(hashes)*sieveBitsPerKey/64)))
	for _, hash := range hashes {
		s[hash>>6&uint64(len(s)-1)] |= 1 << (hash & 63)
	}
	return s
}

// rows returns the rows whose key may be present. A nil sieve passes all.
func (s sieve) rows(a *vector.Arena, keys hashtable.Packed) []uint32 {
	if s == nil {
		return vector.Sequence(a, keys.Rows)
	}
	rows, passed := vector.Alloc[uint32](a, keys.Rows), 0
	for row, hash := range keys.Words[:keys.Rows] {
		rows[passed] = uint32(row)
		passed += int(s[hash>>6&uint64(len(s)-1)] >> (hash & 63) & 1)
	}
	return rows[:passed]
}
