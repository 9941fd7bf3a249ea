package distinct

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A counting is how uniqCombined or uniqHLL12 counts. Each row gives an item. A group lists its first items,
// then has a set of them, and then a HyperLogLog of their hashes.
//
// It is stored as a byte for which of these it is, and then a count and the items, or the HyperLogLog.
type counting struct {
	itemsOf                    aggregate.Digest
	hashOf                     func(item uint64) uint64 // nil if items are hashes
	width                      int                      // of a stored item
	mostExact                  uint64
	size                       sketch.LogSize
	listKind, setKind, logKind uint8
}

const mostListed = 16

func bindCombined(b *aggregate.Binding) *aggregate.Func {
	t, size := b.JoinedType(), sketch.LogSize{Precision: b.CountParam(0, 17, 12, 20), HashBits: 32}
	if b.Name == "uniqCombined64" || t.IsString() || t.Kind == types.KindIPv6 {
		size.HashBits = 64
	}
	hashes, mixed := aggregate.DigestOf(t), aggregate.IsNumberKey(t) && t.Width() <= 8
	if t.Kind == types.KindUInt128 {
		hashes = sipWords
	}
	return estimating(b, &counting{
		itemsOf: aggregate.MapDigest(hashes, func(word uint64) uint64 {
			if mixed {
				word = aggregate.MixBits(word)
			}
			return word & (math.MaxUint64 >> (64 - size.HashBits))
		}),
		width: size.HashBits / 8, mostExact: 1 << size.Precision / uint64(size.HashBits/2), size: size,
		listKind: 1, setKind: 2, logKind: 3,
	})
}

// bindHLL12 lists numbers in their own type. For a float that is the float nearest to its bits.
func bindHLL12(b *aggregate.Binding) *aggregate.Func {
	t := b.JoinedType()
	c := &counting{itemsOf: aggregate.DigestOf(t), width: 8, mostExact: mostListed, size: sketch.LogSize{Precision: 12, HashBits: 32}, logKind: 1}
	if aggregate.IsNumberKey(t) || t.IsString() || t.Kind == types.KindIPv6 {
		c.hashOf = func(item uint64) uint64 { return uint64(sketch.WangHash(item)) }
	}
	if aggregate.IsNumberKey(t) && t.Kind != types.KindUUID {
		c.width = t.Width()
	}
	switch {
	case t.Kind == types.KindFloat64:
		c.itemsOf = aggregate.MapDigest(aggregate.BitsOf, func(word uint64) uint64 { return math.Float64bits(float64(word)) })
	case t.Kind == types.KindFloat32:
		c.itemsOf = aggregate.MapDigest(aggregate.BitsOf, func(word uint64) uint64 { return uint64(math.Float32bits(float32(word))) })
	case aggregate.IsNumberKey(t) && t.Width() <= 8:
		c.itemsOf = aggregate.BitsOf
	}
	return estimating(b, c)
}

// sipWords returns the SipHash of each number.
func sipWords(a *vector.Arena, v vector.Vector) []uint64 {
	raw, words := v.(vector.Raw), vector.Alloc[uint64](a, v.Len())
	data, width := raw.Data(), raw.Width()
	for i := range words {
		words[i] = siphash.Sum64(data[i*width:][:width])
	}
	return words
}

func estimating(b *aggregate.Binding, c *counting) *aggregate.Func {
	stored := b.Stored
	f := &aggregate.Func{Type: types.UInt64, New: func(account *memory.Account) aggregate.States {
		return &estimates{counting: c, itemSets: newItemSets(account, stored, mostListed)}
	}}
	if wire.IsPackable(b.JoinedType()) {
		f.Skip = func(r *wire.Reader) { c.read(r) }
	}
	return f
}

func (c *counting) read(r *wire.Reader) (data []byte, isLog bool) {
	kind := wire.Read[uint8](r)
	if r.Require(kind >= c.listKind && kind <= c.logKind, "a count of distinct values is of an unknown kind"); kind == c.logKind {
		return r.Bytes(c.size.StoredBytes()), true
	}
	return r.Items(c.width), false
}

// itemSets is keySets of words. For the sake of the stored form it can list each group's first ones as they came.
type itemSets struct {
	keySets[shortKey]
	lists      [][]uint64
	listBytes  int
	mostListed uint64 // 0 if it keeps no lists
}

func newItemSets(account *memory.Account, listing bool, most uint64) itemSets {
	if !listing {
		most = 0
	}
	return itemSets{keySets: keySets[shortKey]{account: account}, mostListed: most}
}

func (s *itemSets) Bytes() int { return s.keySets.Bytes() + 24*cap(s.lists) + s.listBytes }

func (s *itemSets) Resize(groups int) {
	if s.keySets.Resize(groups); groups == 0 {
		clear(s.lists)
		s.listBytes = 0
	}
	if s.mostListed > 0 {
		s.lists = memory.Resized(s.account, s.lists, groups)
	}
}

// itemsFor returns the item of each row. With no groups and no lists it may leave out repeats.
func (s *itemSets) itemsFor(in *aggregate.Input, itemsOf aggregate.Digest) []uint64 {
	v := in.Joined()
	if in.Groups == nil && in.Rows > 0 && s.mostListed == 0 {
		v = aggregate.WithoutRepeats(in.Arena, v)
	}
	return aggregate.PerRow(in.Arena, v, func(flat vector.Vector) []uint64 { return itemsOf(in.Arena, flat) })
}

func (s *itemSets) addItem(group uint32, item uint64) {
	s.add(&s.groups[group], shortKey{sketch.Spread(item)})
	if s.mostListed > 0 && s.count(group) <= s.mostListed && s.count(group) > uint64(len(s.lists[group])) {
		s.lists[group], s.listBytes = append(s.lists[group], item), s.listBytes+16
	}
}

func (s *itemSets) isListed(group uint32) bool {
	return s.mostListed > 0 && s.count(group) <= s.mostListed
}

func (s *itemSets) mergeItems(group uint32, other *itemSets, source uint32) {
	if !other.isListed(source) {
		s.mergeSet(group, &other.keySets, source)
		return
	}
	for _, item := range other.lists[source] {
		s.addItem(group, item)
	}
}

func (s *itemSets) appendItems(dst []byte, group uint32, width int) []byte {
	if s.isListed(group) {
		for _, item := range s.lists[group] {
			dst = wire.AppendWord(dst, item, width)
		}
		return dst
	}
	for key := range s.all(group) {
		dst = wire.AppendWord(dst, sketch.Unspread(key[0]), width)
	}
	return dst
}

// storedItems returns the words of items that lie back to back.
func storedItems(data []byte, width int) []uint64 {
	if width == 8 {
		return view.Values[uint64](data)
	}
	var r wire.Reader
	r.Reset(data)
	items := make([]uint64, len(data)/width)
	for i := range items {
		items[i] = r.Word(width)
	}
	return items
}

// estimates is the states of a counting.
type estimates struct {
	*counting
	itemSets
	logs     []*sketch.HyperLogLog
	logBytes int
}

func (s *estimates) Bytes() int { return s.itemSets.Bytes() + 8*cap(s.logs) + s.logBytes }

func (s *estimates) Resize(groups int) {
	if s.itemSets.Resize(groups); groups == 0 {
		clear(s.logs)
		s.logBytes = 0
	}
	s.logs = memory.Resized(s.account, s.logs, groups)
}

func (s *estimates) Add(in *aggregate.Input) error {
	if in.Groups == nil {
		s.addAll(0, s.itemsFor(in, s.itemsOf))
		return nil
	}
	firsts, rows := in.Unrepeated(), in.Rows
	if firsts != nil {
		in = in.Take(firsts)
		firsts = append(firsts, uint32(rows))
	}
	items := s.itemsFor(in, s.itemsOf)
	for from := 0; from < len(items); from += touchRun {
		to := min(from+touchRun, len(items))
		if s.Bytes() > cachedBytes {
			s.touchItems(in.Groups[from:to], items[from:to])
		}
		for i := from; i < to; i++ {
			group := in.Groups[i]
			if s.addOne(group, items[i]); firsts != nil && s.isFull(group) && firsts[i+1]-firsts[i] > 1 {
				s.moveToLog(group)
			}
		}
	}
	return nil
}

// touchItems reads the places of some items, so that their cache misses overlap.
func (s *estimates) touchItems(groups []uint32, items []uint64) {
	var sum uint64
	for i, group := range groups {
		if log := s.logs[group]; log != nil {
			sum += log.Touch(s.hash(items[i]))
		} else if set := s.groups[group].set; set >= firstSet {
			sum += s.sets[set-firstSet].Touch(shortKey{sketch.Spread(items[i])})
		}
	}
	s.touched = sum
}

func (s *estimates) isFull(group uint32) bool {
	return s.mostExact > mostListed && s.count(group) == s.mostExact
}

func (s *estimates) addAll(group uint32, items []uint64) {
	for i, item := range items {
		if log := s.logs[group]; log != nil && s.hashOf == nil {
			log.Add(items[i:]...)
			return
		}
		s.addOne(group, item)
	}
}

// addOne gives up a full set at the next row, even if that is a repeat. A full list waits for a new item.
func (s *estimates) addOne(group uint32, item uint64) {
	if log := s.logs[group]; log != nil {
		log.Add(s.hash(item))
		return
	}
	full := s.isFull(group)
	if s.addItem(group, item); full || s.count(group) > s.mostExact {
		s.moveToLog(group)
	}
}

func (s *estimates) hash(item uint64) uint64 {
	if s.hashOf == nil {
		return item
	}
	return s.hashOf(item)
}

func (s *estimates) moveToLog(group uint32) *sketch.HyperLogLog {
	if s.logs[group] == nil {
		s.logs[group], s.logBytes = sketch.NewHyperLogLog(s.size), s.logBytes+1<<s.size.Precision
	}
	log := s.logs[group]
	s.retain(group, func(key shortKey) bool {
		log.Add(s.hash(sketch.Unspread(key[0])))
		return false
	})
	return log
}

func (s *estimates) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*estimates)
	for i, group := range into {
		if theirs := o.logs[from[i]]; theirs != nil {
			s.moveToLog(group).Merge(theirs)
			continue
		}
		both := s.count(group) + o.count(from[i])
		s.mergeItems(group, &o.itemSets, from[i])
		if n := s.count(group); s.logs[group] != nil || n > s.mostExact || n == s.mostExact && n > mostListed && both > n {
			s.moveToLog(group)
		}
	}
	return nil
}

func (s *estimates) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, func(group uint32) uint64 {
		if log := s.logs[group]; log != nil {
			return log.Estimate()
		}
		return s.count(group)
	}), nil
}

func (s *estimates) AppendState(dst []byte, group uint32) []byte {
	if log := s.logs[group]; log != nil {
		return log.Append(append(dst, s.logKind))
	}
	kind := s.setKind
	if s.isListed(group) {
		kind = s.listKind
	}
	return s.appendItems(wire.AppendCount(append(dst, kind), int(s.count(group))), group, s.width)
}

func (s *estimates) MergeState(r *wire.Reader, group uint32) {
	data, isLog := s.read(r)
	if r.Err() != nil {
		return
	}
	if isLog {
		s.moveToLog(group).MergeStored(data)
		return
	}
	items := storedItems(data, s.width)
	if len(items) > mostListed && s.logs[group] == nil { // they may be in the order of their places
		s.addItem(group, items[0])
		s.reserve(&s.groups[group], len(items))
		items = items[1:]
	}
	s.addAll(group, items)
}
