package distinct

import (
	"hash/maphash"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func exactUniqDefs() []aggregate.Def {
	return []aggregate.Def{{
		Names: "uniqExact", Doc: "Counts the distinct values.", Args: aggregate.Several, Nulls: aggregate.DefaultIfNone, Bind: BindUniqExact,
	}}
}

type (
	shortKey = [1]uint64
	longKey  = [2]uint64
)

// BindUniqExact keeps numbers of up to 8 bytes themselves. Of other values it keeps a
// 128-bit hash, as ClickHouse does.
func BindUniqExact(b *aggregate.Binding) *aggregate.Func {
	t := b.JoinedType()
	switch isShort := t.Storage() != nil && t.Width() <= 8; {
	case isShort && (!b.Stored || aggregate.IsNumberKey(t)):
		return uniqExactOf(spreadNumbers, keyForm[shortKey]{t.Storage().Width(), spreadShort, unspreadShort})
	case t.Storage() != nil && t.Width() == 16 && (!b.Stored || aggregate.IsNumberKey(t)):
		return uniqExactOf(spreadWideNumbers, keyForm[longKey]{16, spreadLong, unspreadLong})
	case b.Stored && aggregate.IsNumberKey(t): // too wide for a key
		return b.StoredAsItems(aggregate.Tallying(types.UInt64, t, nil, false, countValues), true)
	case !b.Stored || !wire.IsPackable(t):
		return uniqExactOf(hashValues, keyForm[longKey]{})
	}
	same := func(key longKey) longKey { return key }
	return uniqExactOf(func(a *vector.Arena, v vector.Vector) []longKey { return aggregate.SipKeys(a, t, v) }, keyForm[longKey]{16, same, same})
}

func countValues(a *vector.Arena, t aggregate.Tally) vector.Vector {
	return aggregate.ResultsOf(a, vector.Sequence(a, len(t.Offsets)-1), func(i uint32) uint64 { return uint64(t.Offsets[i+1] - t.Offsets[i]) })
}

// A keyForm relates keys to the numbers or hashes that are stored, after their count.
type keyForm[K sketch.Key] struct {
	width          int // 0 if there is no stored form
	toKey, fromKey func(K) K
}

func uniqExactOf[K sketch.Key](keysOf func(*vector.Arena, vector.Vector) []K, form keyForm[K]) *aggregate.Func {
	f := &aggregate.Func{Type: types.UInt64, New: func(account *memory.Account) aggregate.States {
		return &exactSets[K]{keySets: keySets[K]{account: account, keysOf: keysOf, form: form}}
	}}
	if form.width > 0 {
		f.Skip = func(r *wire.Reader) { r.Items(form.width) }
	}
	return f
}

func spreadShort(k shortKey) shortKey   { return shortKey{sketch.Spread(k[0])} }
func unspreadShort(k shortKey) shortKey { return shortKey{sketch.Unspread(k[0])} }
func spreadLong(k longKey) longKey      { return longKey{sketch.Spread(k[0] + sketch.Spread(k[1])), k[1]} }
func unspreadLong(k longKey) longKey {
	return longKey{sketch.Unspread(k[0]) - sketch.Spread(k[1]), k[1]}
}

func spreadWideNumbers(a *vector.Arena, v vector.Vector) []longKey {
	keys := vector.Alloc[longKey](a, v.Len())
	for i, number := range view.Values[longKey](vector.Unwrap(a, v).(vector.Raw).Data()) {
		keys[i] = spreadLong(number)
	}
	return keys
}

func spreadNumbers(a *vector.Arena, v vector.Vector) []shortKey {
	words := aggregate.BitsOf(a, v)
	keys := vector.Alloc[uint64](a, len(words))
	for i, word := range words {
		keys[i] = sketch.Spread(word)
	}
	return view.Values[shortKey](view.Bytes(keys))
}

var hashSeed = maphash.MakeSeed()

func hashValues(a *vector.Arena, v vector.Vector) []longKey {
	return aggregate.PerRow(a, v, func(v vector.Vector) []longKey {
		values := aggregate.AsStrings(a, v)
		hashes, keys := vector.Alloc[uint64](a, v.Len()), vector.Alloc[longKey](a, v.Len())
		simd.HashStrings(hashes, values.Offsets, values.Data)
		for i, hash := range hashes {
			keys[i] = longKey{sketch.Spread(hash), maphash.Bytes(hashSeed, values.At(i))}
		}
		return keys
	})
}

// exactSets is the states of uniqExact. Once many sets outgrow the cache it holds rows back, so as to visit each set with many keys.
type exactSets[K sketch.Key] struct {
	keySets[K]
	heldKeys   []K
	heldGroups []uint32
}

const mostHeld = 1 << 20

func (s *exactSets[K]) Bytes() int {
	return s.keySets.Bytes() + view.Size[K]()*cap(s.heldKeys) + 4*cap(s.heldGroups)
}

func (s *exactSets[K]) Resize(groups int) {
	if groups < len(s.groups) {
		s.addHeld()
	}
	s.keySets.Resize(groups)
}

func (s *exactSets[K]) Add(in *aggregate.Input) error {
	in = in.WithoutRuns()
	keys, batch := s.keysFor(in), min(mostHeld, s.setBytes)
	if in.Groups == nil || s.setBytes < cachedBytes || len(s.groups) > batch/fewestPerGroup || len(s.groups) <= len(keys)/256 {
		s.addKeys(in.Arena, in.Groups, keys)
		return nil
	}
	s.heldKeys = append(memory.Grow(s.account, s.heldKeys, len(keys)), keys...)
	s.heldGroups = append(memory.Grow(s.account, s.heldGroups, len(keys)), in.Groups...)
	if len(s.heldKeys) >= batch {
		s.addHeld()
	}
	return nil
}

func (s *exactSets[K]) addHeld() {
	if len(s.heldKeys) > 0 {
		scratch := aggregate.NewScratch(s.account)
		defer scratch.Close()
		s.byGroup(scratch, s.heldGroups, s.heldKeys, s.addOrdered)
		s.heldKeys, s.heldGroups = s.heldKeys[:0], s.heldGroups[:0]
	}
}

func (s *exactSets[K]) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*exactSets[K])
	o.addHeld()
	s.mergeSets(into, &o.keySets, from)
	return nil
}

func (s *exactSets[K]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	s.addHeld()
	return aggregate.ResultsOf(a, groups, s.count), nil
}

func (s *exactSets[K]) AppendState(dst []byte, group uint32) []byte {
	s.addHeld()
	return s.keySets.AppendState(dst, group)
}
