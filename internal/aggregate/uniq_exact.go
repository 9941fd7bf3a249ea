package aggregate

import (
	"hash/maphash"

	"github.com/mergetree/mergetree/internal/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/simd"
	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/internal/view"
)

func exactUniqDefs() []Def {
	return []Def{{
		Names: "uniqExact", Doc: "Counts the distinct values.", args: several, nulls: defaultIfNone, bind: bindUniqExact,
	}}
}

type (
	shortKey = [1]uint64
	longKey  = [2]uint64
)

// bindUniqExact keeps numbers of up to 8 bytes themselves. Of other values it keeps a
// 128-bit hash, as ClickHouse does.
func bindUniqExact(b *binding) *Func {
	f := &Func{Type: types.UInt64}
	if t := b.args[0]; len(b.args) == 1 && t.Storage() != nil && t.Width() <= 8 {
		f.New = func() States { return &keySets[shortKey]{keysOf: spreadNumbers} }
	} else {
		f.New = func() States { return &keySets[longKey]{keysOf: hashValues} }
	}
	return f
}

func spreadNumbers(a *vector.Arena, v vector.Vector) []shortKey {
	words := bitsOf(a, v)
	keys := vector.Alloc[uint64](a, len(words))
	for i, word := range words {
		keys[i] = sketch.Spread(word)
	}
	return view.Values[shortKey](view.Bytes(keys))
}

var hashSeed = maphash.MakeSeed()

func hashValues(a *vector.Arena, v vector.Vector) []longKey {
	return perRow(a, v, func(v vector.Vector) []longKey {
		values := asStrings(a, v)
		hashes, keys := vector.Alloc[uint64](a, v.Len()), vector.Alloc[longKey](a, v.Len())
		simd.HashStrings(hashes, values.Offsets, values.Data)
		for i, hash := range hashes {
			keys[i] = longKey{sketch.Spread(hash), maphash.Bytes(hashSeed, values.At(i))}
		}
		return keys
	})
}

// asStrings returns strings that are equal exactly where the rows of a flat vector are.
func asStrings(a *vector.Arena, v vector.Vector) *vector.Strings {
	if values, ok := v.(*vector.Strings); ok {
		return values
	}
	keys := vector.NewStrings(a, v.Len(), 32*v.Len())
	for i := range v.Len() {
		keys.Data = vector.AppendKey(keys.Data, v, i)
		keys.EndRow()
	}
	return keys
}

// joined returns a batch's only argument, or the tuple of several.
func (in *Input) joined() vector.Vector {
	if len(in.Args) == 1 {
		return in.Args[0]
	}
	return &vector.Tuple{Fields: in.Args, Rows: in.Rows}
}

// keySets is the distinct keys of each group.
type keySets[K sketch.Key] struct {
	keysOf   func(a *vector.Arena, v vector.Vector) []K
	groups   []keySet[K]
	sets     []sketch.Set[K]
	setBytes int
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
	if s.groups = resized(s.groups, groups); groups == 0 {
		s.sets, s.setBytes = resized(s.sets, 0), 0
	}
}

// setOf returns the set of a group that has a key, and makes it if need be.
func (s *keySets[K]) setOf(g *keySet[K]) *sketch.Set[K] {
	if g.set == oneKey {
		g.set, s.sets = uint32(firstSet+len(s.sets)), resized(s.sets, len(s.sets)+1)
		set := &s.sets[g.set-firstSet]
		set.Add(g.recent)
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
		set.Add(key)
		g.recent, s.setBytes = key, s.setBytes+set.Bytes()-before
	}
}

func (s *keySets[K]) Add(in *Input) error {
	switch {
	case in.Rows == 0:
	case in.Groups == nil:
		s.addToOne(in.Arena, s.keysOf(in.Arena, withoutRepeats(in.Arena, in.joined())))
	default:
		s.addToGroups(in.Arena, in.Groups, s.keysOf(in.Arena, in.joined()))
	}
	return nil
}

// addToOne and addToGroups first drop, without a branch, the rows that repeat the one before.
func (s *keySets[K]) addToOne(a *vector.Arena, keys []K) {
	firsts, n := vector.Alloc[uint64](a, len(keys)), 0
	s.add(&s.groups[0], keys[0])
	previous := keys[0]
	for _, key := range keys {
		keys[n], firsts[n] = key, key[0]
		n, previous = n+differs(key, previous, 0), key
	}
	if n > 0 {
		set := s.setOf(&s.groups[0])
		before := set.Bytes()
		set.AddAll(keys[:n], firsts[:n])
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

func (s *keySets[K]) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*keySets[K])
	for i, group := range into {
		g, source := &s.groups[group], o.groups[from[i]]
		switch {
		case source.set == noKey:
		case source.set == oneKey:
			s.add(g, source.recent)
		case g.set < firstSet:
			mine, taken := *g, o.sets[source.set-firstSet]
			*g = keySet[K]{source.recent, uint32(firstSet + len(s.sets))}
			s.sets, s.setBytes = append(s.sets, taken), s.setBytes+taken.Bytes()
			if mine.set == oneKey {
				s.add(g, mine.recent)
			}
		default:
			set := s.setOf(g)
			before := set.Bytes()
			set.Merge(&o.sets[source.set-firstSet])
			s.setBytes += set.Bytes() - before
		}
	}
	return nil
}

func (s *keySets[K]) count(group uint32) uint64 {
	if set := s.groups[group].set; set < firstSet {
		return uint64(set)
	}
	return uint64(s.setOf(&s.groups[group]).Len())
}

func (s *keySets[K]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return resultsOf(a, groups, s.count), nil
}
