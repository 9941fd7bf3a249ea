// Package topk finds the most frequent values of one group in bounded memory (Homem and Carvalho,
// "Finding top-k elements in data streams"; Cafaro and others, "A parallel space saving algorithm").
package topk

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Shape is what the summaries of one function share.
type Shape struct {
	// Capacity is the counters that survive a pruning.
	Capacity int
	// Width is the bytes of each key, or 0 if a stored key has a length.
	Width int
	// Hash gives a key's CRC, which Rows.Extra holds too.
	Hash func(key []byte) uint64
}

// A Summary counts keys. When it has too many it drops the rarest, and remembers their counts by their hashes:
// a key that comes back starts from that count, which is then its possible error.
//
// It is stored as a count; each key with its count and error; and the list of dropped counts, all as varints.
type Summary struct {
	*Shape
	counters []Counter
	keys     []byte
	index    []uint32 // open addressing; a position in counters, plus one
	dropped  []uint64 // nil until something is
}

// A Counter says that a key was seen Count times, or up to Error fewer.
type Counter struct {
	Count, Error uint64
	hash         uint32
	start, end   int // of the key
}

const fewestPruned = 64

// Key returns the key of one of the summary's counters.
func (s *Summary) Key(c Counter) []byte { return s.keys[c.start:c.end] }

// Bytes returns the memory that the summary takes.
func (s *Summary) Bytes() int {
	return 40*cap(s.counters) + cap(s.keys) + 4*len(s.index) + 8*len(s.dropped)
}

func (s *Shape) droppedSize() int { return 1 << bits.Len(uint(6*s.Capacity)) }

// Add takes in the Keys that Codes name, with Words for their weights.
func (s *Summary) Add(rows *sketch.Rows, from, to int) {
	codes := rows.Codes[:to]
	for i := from; i < to; {
		code := codes[i]
		c, isNew := s.counter(rows.Keys.At(int(code)), uint32(rows.Extra[code]))
		first := i
		for i++; !isNew && i < len(codes) && codes[i] == code; {
			i++
		}
		if rows.Words == nil {
			c.Count += uint64(i - first)
		} else {
			c.Count += simd.Sum(rows.Words[first:i])
		}
		if !isNew {
			continue
		}
		if s.dropped != nil && len(s.counters) > s.Capacity {
			c.Error = s.dropped[int(c.hash)&(len(s.dropped)-1)]
			c.Count += c.Error
		}
		s.pruneIfFull()
	}
}

// counter returns the counter of a key, which it makes if need be.
func (s *Summary) counter(key []byte, hash uint32) (c *Counter, isNew bool) {
	if 4*len(s.counters) >= len(s.index) {
		s.index = make([]uint32, max(8, 4*len(s.index)))
		s.reindex()
	}
	mask := uint32(len(s.index) - 1)
	at := hash & mask
	for ; s.index[at] != 0; at = (at + 1) & mask {
		if c = &s.counters[s.index[at]-1]; c.hash == hash && bytes.Equal(s.Key(*c), key) {
			return c, false
		}
	}
	s.counters, s.keys = append(s.counters, Counter{hash: hash, start: len(s.keys), end: len(s.keys) + len(key)}), append(s.keys, key...)
	s.index[at] = uint32(len(s.counters))
	return &s.counters[len(s.counters)-1], true
}

func (s *Summary) reindex() {
	clear(s.index)
	mask := uint32(len(s.index) - 1)
	for i, c := range s.counters {
		at := c.hash & mask
		for s.index[at] != 0 {
			at = (at + 1) & mask
		}
		s.index[at] = uint32(i + 1)
	}
}

// drop adds to a dropped count, which stops short of overflow.
func (s *Summary) drop(hash int, count uint64) {
	if s.dropped == nil {
		s.dropped = make([]uint64, s.droppedSize())
	}
	sum := &s.dropped[hash&(len(s.dropped)-1)]
	*sum = min(*sum+count, math.MaxUint32)
}

func (s *Summary) pruneIfFull() {
	if len(s.counters) < max(fewestPruned, 2*s.Capacity) {
		return
	}
	partition(s.counters, 0, len(s.counters)-1, s.Capacity)
	for _, c := range s.counters[s.Capacity:] {
		s.drop(int(c.hash), c.Count-c.Error)
	}
	s.counters = s.counters[:s.Capacity]
	s.reindex()
	s.compactKeys()
}

// compactKeys lets go of the keys of dropped counters, once those are most.
func (s *Summary) compactKeys() {
	used := 0
	for _, c := range s.counters {
		used += c.end - c.start
	}
	if len(s.keys) < 8*used {
		return
	}
	keys := make([]byte, 0, 4<<10) // on the stack
	for i := range s.counters {
		c, start := &s.counters[i], len(keys)
		keys = append(keys, s.Key(*c)...)
		c.start, c.end = start, len(keys)
	}
	s.keys = append(s.keys[:0], keys...)
}

// mostMissed returns how often a key without a counter may have been seen.
func (s *Summary) mostMissed() uint64 {
	if s.dropped == nil || len(s.counters) < s.Capacity {
		return 0
	}
	return slices.Max(s.dropped)
}

// Merge takes in another summary. A key that one side lacks gains what that side may have missed.
func (s *Summary) Merge(other *Summary) {
	if len(other.counters) == 0 {
		return
	}
	mine, theirs := s.mostMissed(), other.mostMissed()
	for i := 0; i < len(s.counters) && theirs > 0; i++ {
		s.counters[i].Count += theirs
		s.counters[i].Error += theirs
	}
	for _, o := range other.counters {
		c, isNew := s.counter(other.Key(o), o.hash)
		correction := -theirs
		if isNew {
			correction = mine
		}
		c.Count, c.Error = c.Count+o.Count+correction, c.Error+o.Error+correction
	}
	for hash, count := range other.dropped {
		s.drop(hash, count)
	}
	s.pruneIfFull()
}

// Top returns the n best counters, in order.
func (s *Summary) Top(n int) []Counter {
	top, n := slices.Clone(s.counters), min(n, len(s.counters))
	partition(top, 0, len(top)-1, n-1)
	slices.SortStableFunc(top[:n], compare)
	return top[:n]
}

// AppendKey appends a counter's key in its stored form.
func (s *Summary) AppendKey(dst []byte, c Counter) []byte {
	if s.Width == 0 {
		return wire.AppendString(dst, s.Key(c))
	}
	return append(dst, s.Key(c)...)
}

// Append appends the stored form.
func (s *Summary) Append(dst []byte) []byte {
	top := s.Top(s.Capacity)
	dst = wire.AppendCount(dst, len(top))
	for _, c := range top {
		dst = binary.AppendUvarint(binary.AppendUvarint(s.AppendKey(dst, c), c.Count), c.Error)
	}
	if len(top) == 0 {
		return append(dst, 0)
	}
	if dst = wire.AppendCount(dst, s.droppedSize()); s.dropped == nil {
		return append(dst, make([]byte, s.droppedSize())...)
	}
	for _, count := range s.dropped {
		dst = binary.AppendUvarint(dst, count)
	}
	return dst
}

// Read reads the stored form. Old versions wrote lists of dropped counts in other sizes, which are of no use.
func (s *Summary) Read(r *wire.Reader) {
	for n := r.Count(s.Width + 2); n > 0; n-- {
		size := s.Width
		if size == 0 {
			size = r.Count(1)
		}
		key := r.Bytes(size)
		if r.Err() != nil {
			return
		}
		c, _ := s.counter(key, uint32(s.Hash(key)))
		c.Count, c.Error = r.Varint(), r.Varint()
	}
	n := r.Count(1)
	for hash := range n {
		if count := r.Varint(); count > 0 && n == s.droppedSize() {
			s.drop(hash, count)
		}
	}
}
