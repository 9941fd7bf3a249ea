// Package sketch holds summaries of one group's values: sets, HyperLogLogs and charts, and what other summaries share.
package sketch

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Key is one or two words, of which the first is evenly spread.
type Key interface{ ~[1]uint64 | ~[2]uint64 }

// A Set holds keys with open addressing. The top bits of a key are its place, so
// growing and merging walk through memory in order. The zero Set is empty.
//
// Its memory is from one account, which its methods are given, since there may be millions of sets.
type Set[K Key] struct {
	slots   []K
	count   uint32 // of the keys in slots
	shift   uint8
	hasZero bool // the zero key marks an empty slot, and is kept here
}

const (
	fewestSlots = 8
	tinySlots   = 128
	// cachedSlots is the size up to which a set stays at most a quarter full and is not prefetched.
	cachedSlots = 1 << 14
	// largeSlots is the size from which fresh memory costs more than collisions, so a set may be three quarters full.
	largeSlots  = 1 << 17
	prefetchRun = 64
)

// Len returns the number of keys.
func (s *Set[K]) Len() int {
	if s.hasZero {
		return int(s.count) + 1
	}
	return int(s.count)
}

// Bytes returns the memory that the keys take.
func (s *Set[K]) Bytes() int {
	var key K
	return 8 * len(key) * len(s.slots)
}

// Touch reads the place of a key. Many of these in a row bring their memory in side by side.
func (s *Set[K]) Touch(key K) uint64 {
	if len(s.slots) == 0 {
		return 0
	}
	return s.slots[key[0]>>s.shift][0]
}

// Add inserts a key.
func (s *Set[K]) Add(account *memory.Account, key K) {
	if 4*int(s.count) >= 3*len(s.slots) {
		s.grow(account)
	}
	s.insert([]K{key})
}

// grow takes larger steps while the set is tiny, since there are often very many of those.
func (s *Set[K]) grow(account *memory.Account) {
	if len(s.slots) < tinySlots {
		s.resize(account, max(fewestSlots, 4*len(s.slots)))
	} else {
		s.resize(account, 2*len(s.slots))
	}
}

// AddAll inserts keys. The first word of each must be in firsts too.
func (s *Set[K]) AddAll(account *memory.Account, keys []K, firsts []uint64) {
	for from, fetched := 0, 0; from < len(keys); from += prefetchRun {
		to := min(from+prefetchRun, len(keys))
		switch count := int(s.count) + to - from; {
		case count <= cachedSlots/4:
			s.reserve(account, 4*count)
		case count <= largeSlots/2:
			s.reserve(account, 2*count)
		default:
			s.reserve(account, count*4/3)
		}
		if len(s.slots) > cachedSlots {
			ahead := min(to+prefetchRun, len(keys))
			simd.Prefetch(s.slots, firsts[fetched:ahead], uint(s.shift))
			fetched = ahead
		}
		s.insert(keys[from:to])
	}
}

// AddOrdered inserts keys that may come from All.
func (s *Set[K]) AddOrdered(account *memory.Account, keys []K) {
	s.Reserve(account, len(keys))
	if len(s.slots) <= cachedSlots/4 {
		s.insert(keys)
		return
	}
	// Loads without a branch between them overlap, and most keys that are known lie in their own place.
	var others [prefetchRun]K
	for run := range slices.Chunk(keys, prefetchRun) {
		n := uint64(0)
		for _, key := range run {
			there := s.slots[key[0]>>(s.shift%64)]
			differs := (there[0] ^ key[0]) | (there[len(key)-1] ^ key[len(key)-1])
			others[n%prefetchRun] = key
			n += (differs|-differs)>>63 | (1 - occupied(key)) // the zero key is in no slot
		}
		s.insert(others[:n])
	}
}

// Reserve makes room for more keys.
func (s *Set[K]) Reserve(account *memory.Account, more int) {
	s.reserve(account, (int(s.count)+more)*4/3+1)
}

// Merge takes in the keys of other, which has the same account, and leaves it empty.
func (s *Set[K]) Merge(account *memory.Account, other *Set[K]) {
	if s.count < other.count {
		*s, *other = *other, *s
	}
	s.hasZero = s.hasZero || other.hasZero
	// Keys arrive in the order of their places, and would pile up in a set that grew on the way.
	s.reserve(account, int(s.count+other.count)*4/3+1)
	s.insertOccupied(other.slots)
	other.Free(account)
}

// Retain drops the keys that are not accepted, and keeps the room, which new ones will soon fill.
func (s *Set[K]) Retain(account *memory.Account, accept func(K) bool) {
	var zero K
	s.hasZero = s.hasZero && accept(zero)
	keys, n := memory.Alloc[K](account, int(s.count)+1), uint64(0)
	for _, key := range s.slots {
		keys[n] = key
		n += occupied(key)
	}
	kept := 0
	for _, key := range keys[:n] {
		if keys[kept] = key; accept(key) {
			kept++
		}
	}
	clear(s.slots)
	s.count = 0
	s.insert(keys[:kept])
	memory.Free(account, keys)
}

// occupied is 1 unless a key is zero.
func occupied[K Key](key K) uint64 {
	word := key[0] | key[len(key)-1]
	return (word | -word) >> 63
}

// MoveTo returns the set with its memory in another account, and leaves this one empty.
func (s *Set[K]) MoveTo(to, from *memory.Account) Set[K] {
	moved := *s
	*s = Set[K]{}
	memory.Move(to, from, moved.slots)
	return moved
}

// Free empties the set and gives its memory back.
func (s *Set[K]) Free(account *memory.Account) {
	memory.Free(account, s.slots)
	*s = Set[K]{}
}

// All yields the keys.
func (s *Set[K]) All() iter.Seq[K] {
	return func(yield func(K) bool) {
		var zero K
		if s.hasZero && !yield(zero) {
			return
		}
		var packed [prefetchRun]K
		for run := range slices.Chunk(s.slots, prefetchRun) {
			for _, key := range pack(&packed, run) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

func (s *Set[K]) reserve(account *memory.Account, slots int) {
	if slots > len(s.slots) {
		s.resize(account, max(fewestSlots, 1<<bits.Len(uint(slots-1))))
	}
}

func (s *Set[K]) resize(account *memory.Account, slots int) {
	old := s.slots
	s.slots, s.count, s.shift = memory.Make[K](account, slots), 0, uint8(64-bits.TrailingZeros(uint(slots)))
	s.insertOccupied(old)
	memory.Free(account, old)
}

func (s *Set[K]) insertOccupied(slots []K) {
	var packed [prefetchRun]K
	for run := range slices.Chunk(slots, prefetchRun) {
		s.insert(pack(&packed, run))
	}
}

// pack lists the keys in some slots without a branch on each, which would be a guess.
func pack[K Key](packed *[prefetchRun]K, slots []K) []K {
	n := uint64(0)
	for _, key := range slots {
		packed[n%prefetchRun] = key
		n += occupied(key)
	}
	return packed[:n]
}

// insert needs the room to be there.
func (s *Set[K]) insert(keys []K) {
	var zero K
	slots, mask, shift, count := s.slots, uint64(len(s.slots)-1), s.shift%64, s.count
	for _, key := range keys {
		if key == zero {
			s.hasZero = true
			continue
		}
		for at := key[0] >> shift; slots[at] != key; at = (at + 1) & mask {
			if slots[at] == zero {
				slots[at] = key
				count++
				break
			}
		}
	}
	s.count = count
}

// Multipliers for Spread: the fraction of the golden ratio, and its inverse modulo 2^64.
const (
	spreader   = 0x9e3779b97f4a7c15
	unspreader = 0xf1de83e19937733d
)

// Spread maps words one to one, so that similar ones differ in their top bits.
func Spread(word uint64) uint64 {
	word *= spreader
	return (word ^ word>>32) * spreader
}

// Unspread undoes Spread.
func Unspread(word uint64) uint64 {
	word *= unspreader
	return (word ^ word>>32) * unspreader
}
