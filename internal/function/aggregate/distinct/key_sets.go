package distinct

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// keySets is the distinct keys of each group.
type keySets[K sketch.Key] struct {
	account  *memory.Account
	keysOf   func(a *vector.Arena, v vector.Vector) []K
	form     keyForm[K]
	groups   []keySet[K]
	sets     []sketch.Set[K]
	setBytes int
	read     []K    // the keys of the stored state in hand
	touched  uint64 // keeps the compiler from dropping the reads that fetch memory ahead
}

// A keySet has a sketch.Set only from its second key on, since among many groups most have one.
type keySet[K sketch.Key] struct {
	recent K      // a key that the group has
	set    uint32 // noKey, oneKey, or firstSet plus an index into sets
}

const (
	noKey = iota
	oneKey
	firstSet
)

func (s *keySets[K]) Bytes() int { return 24*cap(s.groups) + 32*cap(s.sets) + s.setBytes }

func (s *keySets[K]) Resize(groups int) {
	if s.groups = memory.Resized(s.account, s.groups, groups); groups == 0 {
		for i := range s.sets {
			s.sets[i].Free(s.account)
		}
		s.sets, s.setBytes = s.sets[:0], 0
	}
}

// setOf returns the set of a group that has a key, and makes it if need be.
func (s *keySets[K]) setOf(g *keySet[K]) *sketch.Set[K] {
	if g.set == oneKey {
		g.set, s.sets = uint32(firstSet+len(s.sets)), memory.Resized(s.account, s.sets, len(s.sets)+1)
		set := &s.sets[g.set-firstSet]
		set.Add(s.account, g.recent)
		s.setBytes += set.Bytes()
	}
	return &s.sets[g.set-firstSet]
}

func (s *keySets[K]) add(g *keySet[K], key K) {
	if g.set == noKey {
		*g = keySet[K]{key, oneKey}
	} else if key != g.recent {
		set := s.setOf(g)
		before := set.Bytes()
		set.Add(s.account, key)
		g.recent, s.setBytes = key, s.setBytes+set.Bytes()-before
	}
}

// keysFor returns the key of each row, which the caller may change. With no groups it may leave out repeats.
func (s *keySets[K]) keysFor(in *aggregate.Input) []K {
	if in.Groups == nil && in.Rows > 0 {
		return s.keysOf(in.Arena, aggregate.WithoutRepeats(in.Arena, in.Joined()))
	}
	return s.keysOf(in.Arena, in.Joined())
}

func (s *keySets[K]) addKeys(a *vector.Arena, groups []uint32, keys []K) {
	switch {
	case len(keys) == 0:
	case groups == nil:
		s.addToOne(a, &s.groups[0], keys)
	case len(s.groups) <= len(keys)/fewestPerGroup:
		s.byGroup(a, groups, keys, func(g *keySet[K], keys []K) { s.addToOne(a, g, keys) })
	default:
		s.addToGroups(a, groups, keys)
	}
}

// fewestPerGroup is how many keys the average group needs for sorting them by group to pay.
const fewestPerGroup = 8

// byGroup sorts the keys by group, and hands over each group's together.
func (s *keySets[K]) byGroup(a *vector.Arena, groups []uint32, keys []K, add func(*keySet[K], []K)) {
	ends, sorted := vector.Zeros[int](a, len(s.groups)), vector.Alloc[K](a, len(keys))
	for _, group := range groups {
		ends[group]++
	}
	start := 0
	for group, count := range ends {
		ends[group], start = start, start+count
	}
	for i, group := range groups {
		sorted[ends[group]] = keys[i]
		ends[group]++
	}
	start = 0
	for group, end := range ends {
		if end > start {
			add(&s.groups[group], sorted[start:end])
		}
		start = end
	}
}

// addToOne and addToGroups first drop, without a branch, the rows that repeat the one before.
func (s *keySets[K]) addToOne(a *vector.Arena, g *keySet[K], keys []K) {
	firsts, n := vector.Alloc[uint64](a, len(keys)), 0
	s.add(g, keys[0])
	previous := keys[0]
	for _, key := range keys {
		keys[n], firsts[n] = key, key[0]
		n, previous = n+differs(key, previous, 0), key
	}
	if n > 0 {
		set := s.setOf(g)
		before := set.Bytes()
		set.AddAll(s.account, keys[:n], firsts[:n])
		s.setBytes += set.Bytes() - before
	}
}

// differs is 1 if two keys differ or more is not 0, and else 0.
func differs[K sketch.Key](x, y K, more uint32) int {
	word := (x[0] ^ y[0]) | (x[len(x)-1] ^ y[len(y)-1]) | uint64(more)
	return int((word | -word) >> 63)
}

const (
	touchRun    = 32
	cachedBytes = 512 << 10
)

func (s *keySets[K]) addToGroups(a *vector.Arena, rowGroups []uint32, keys []K) {
	groups, n := vector.Alloc[uint32](a, len(keys)), 0
	previous, previousGroup := keys[0], ^rowGroups[0]
	for i, group := range rowGroups {
		key := keys[i]
		keys[n], groups[n] = key, group
		n, previous, previousGroup = n+differs(key, previous, group^previousGroup), key, group
	}
	for from := 0; from < n; from += touchRun {
		keys, groups := keys[from:min(from+touchRun, n)], groups[from:]
		if s.Bytes() > cachedBytes {
			s.touch(groups, keys)
		}
		for i, key := range keys {
			s.add(&s.groups[groups[i]], key)
		}
	}
}

func (s *keySets[K]) touch(groups []uint32, keys []K) {
	var sum uint64
	for i, key := range keys {
		if set := s.groups[groups[i]].set; set >= firstSet {
			sum += s.sets[set-firstSet].Touch(key)
		}
	}
	s.touched = sum
}

func (s *keySets[K]) mergeSets(into []uint32, other *keySets[K], from []uint32) {
	for i, group := range into {
		s.mergeSet(group, other, from[i])
	}
}

func (s *keySets[K]) mergeSet(group uint32, o *keySets[K], from uint32) {
	g, source := &s.groups[group], o.groups[from]
	switch {
	case source.set == noKey:
	case source.set == oneKey:
		s.add(g, source.recent)
	case g.set < firstSet:
		mine, taken := *g, o.sets[source.set-firstSet].MoveTo(s.account, o.account)
		*g = keySet[K]{source.recent, uint32(firstSet + len(s.sets))}
		s.sets, s.setBytes = append(memory.Grow(s.account, s.sets, 1), taken), s.setBytes+taken.Bytes()
		if mine.set == oneKey {
			s.add(g, mine.recent)
		}
	default:
		set := s.setOf(g)
		before := set.Bytes()
		taken := o.sets[source.set-firstSet].MoveTo(s.account, o.account)
		set.Merge(s.account, &taken)
		s.setBytes += set.Bytes() - before
	}
}

func (s *keySets[K]) count(group uint32) uint64 {
	if set := s.groups[group].set; set < firstSet {
		return uint64(set)
	}
	return uint64(s.sets[s.groups[group].set-firstSet].Len())
}

// all yields a group's keys.
func (s *keySets[K]) all(group uint32) iter.Seq[K] {
	g := s.groups[group]
	if g.set < firstSet {
		return slices.Values([]K{g.recent}[:g.set])
	}
	return s.sets[g.set-firstSet].All()
}

// retain drops the keys of a group that are not accepted.
func (s *keySets[K]) retain(group uint32, accept func(K) bool) {
	g := &s.groups[group]
	if g.set < firstSet {
		if g.set == oneKey && !accept(g.recent) {
			*g = keySet[K]{}
		}
		return
	}
	set := s.setOf(g)
	set.Retain(s.account, accept)
	for g.recent = range set.All() {
		return
	}
	s.setBytes -= set.Bytes()
	set.Free(s.account)
	*g = keySet[K]{}
}

// addOrdered adds keys that may be in the order of their places, and would pile up in a set that grew on the way.
func (s *keySets[K]) addOrdered(g *keySet[K], keys []K) {
	if len(keys) > 0 {
		s.add(g, keys[0])
	}
	if len(keys) > 1 {
		set := s.setOf(g)
		s.setBytes -= set.Bytes()
		set.AddOrdered(s.account, keys[1:])
		s.setBytes += set.Bytes()
	}
}

// reserve makes room for more keys in a group that has one.
func (s *keySets[K]) reserve(g *keySet[K], more int) {
	set := s.setOf(g)
	s.setBytes -= set.Bytes()
	set.Reserve(s.account, more)
	s.setBytes += set.Bytes()
}

func (s *keySets[K]) AppendState(dst []byte, group uint32) []byte {
	dst = wire.AppendCount(dst, int(s.count(group)))
	for key := range s.all(group) {
		dst = wire.Append(dst, s.form.fromKey(key))[:len(dst)+s.form.width]
	}
	return dst
}

func (s *keySets[K]) MergeState(r *wire.Reader, group uint32) {
	data := r.Items(s.form.width)
	s.read = memory.Grow(s.account, s.read[:0], len(data)/s.form.width)
	for stored := range slices.Chunk(data, s.form.width) {
		var padded [16]byte
		var key K
		copy(padded[:], stored)
		key[len(key)-1], key[0] = binary.LittleEndian.Uint64(padded[8:]), binary.LittleEndian.Uint64(padded[:])
		s.read = append(s.read, s.form.toKey(key))
	}
	s.addOrdered(&s.groups[group], s.read)
}
