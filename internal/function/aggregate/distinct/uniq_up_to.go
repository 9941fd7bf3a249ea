package distinct

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// bindUniqUpTo keeps numbers of up to 16 bytes themselves, and hashes of the rest.
func bindUniqUpTo(b *aggregate.Binding) *aggregate.Func {
	t, most, stored := b.JoinedType(), uint64(b.CountParam(0, 5, 0, 100)), b.Stored
	if t.Kind == types.KindUUID {
		return &aggregate.Func{
			Type: types.UInt64, Skip: func(r *wire.Reader) { readCapped(r, most, uuidBytes) },
			New: func(account *memory.Account) aggregate.States { return &cappedUUIDs{account: account, most: most} },
		}
	}
	itemsOf, width := aggregate.DigestOf(t), 8
	switch {
	case t.Kind == types.KindIPv4:
		itemsOf = aggregate.DigestOf(types.Tuple(t))
	case aggregate.IsNumberKey(t) && t.Width() <= 8:
		itemsOf, width = aggregate.BitsOf, t.Width()
	case aggregate.IsNumberKey(t):
		itemsOf = sipWords
	}
	f := &aggregate.Func{Type: types.UInt64, New: func(account *memory.Account) aggregate.States {
		return &cappedSets{newItemSets(account, stored, most+1), itemsOf, width, most}
	}}
	if wire.IsPackable(t) {
		f.Skip = func(r *wire.Reader) { readCapped(r, most, width) }
	}
	return f
}

// cappedSets stops counting after a limit. It is stored as the count in a byte and, unless that is over the limit, the items.
type cappedSets struct {
	itemSets
	itemsOf aggregate.Digest
	width   int
	most    uint64
}

func readCapped(r *wire.Reader, most uint64, width int) (data []byte, over bool) {
	count := r.Word(1)
	if count > most {
		return nil, true
	}
	return r.Bytes(int(count) * width), false
}

func (s *cappedSets) addCapped(group uint32, item uint64) {
	if s.count(group) <= s.most {
		s.addItem(group, item)
	}
}

func (s *cappedSets) Add(in *aggregate.Input) error {
	for i, item := range s.itemsFor(in, s.itemsOf) {
		s.addCapped(in.Group(i), item)
	}
	return nil
}

func (s *cappedSets) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		s.mergeItems(group, &other.(*cappedSets).itemSets, from[i])
	}
	return nil
}

func (s *cappedSets) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, func(group uint32) uint64 { return min(s.count(group), s.most+1) }), nil
}

func (s *cappedSets) AppendState(dst []byte, group uint32) []byte {
	if s.count(group) > s.most {
		return append(dst, uint8(s.most+1))
	}
	return s.appendItems(append(dst, uint8(s.count(group))), group, s.width)
}

func (s *cappedSets) MergeState(r *wire.Reader, group uint32) {
	data, over := readCapped(r, s.most, s.width)
	for _, item := range storedItems(data, s.width) {
		s.addCapped(group, item)
	}
	for item := uint64(0); over && s.count(group) <= s.most; item++ { // any items will do, since none is stored again
		s.addItem(group, item)
	}
}

const uuidBytes = 16

// cappedUUIDs is cappedSets for the one type whose stored items are wider than a word.
type cappedUUIDs struct {
	account *memory.Account
	most    uint64
	groups  []uuidList
	listed  int // in all groups
}

type uuidList struct {
	items [][uuidBytes]byte
	over  bool
}

func (s *cappedUUIDs) Bytes() int { return 32*cap(s.groups) + 2*uuidBytes*s.listed }

func (s *cappedUUIDs) Resize(groups int) {
	if groups == 0 {
		clear(s.groups)
		s.listed = 0
	}
	s.groups = memory.Resized(s.account, s.groups, groups)
}

func (s *cappedUUIDs) add(group uint32, item [uuidBytes]byte) {
	switch list := &s.groups[group]; {
	case list.over || slices.Contains(list.items, item):
	case uint64(len(list.items)) == s.most:
		list.over = true
	default:
		list.items, s.listed = append(list.items, item), s.listed+1
	}
}

func (s *cappedUUIDs) Add(in *aggregate.Input) error {
	data := vector.Unwrap(in.Arena, in.Joined()).(vector.Raw).Data()
	for row := range in.Rows {
		s.add(in.Group(row), [uuidBytes]byte(data[row*uuidBytes:]))
	}
	return nil
}

func (s *cappedUUIDs) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		source := other.(*cappedUUIDs).groups[from[i]]
		s.groups[group].over = s.groups[group].over || source.over
		for _, item := range source.items {
			s.add(group, item)
		}
	}
	return nil
}

func (s *cappedUUIDs) count(group uint32) uint64 {
	if s.groups[group].over {
		return s.most + 1
	}
	return uint64(len(s.groups[group].items))
}

func (s *cappedUUIDs) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, s.count), nil
}

func (s *cappedUUIDs) AppendState(dst []byte, group uint32) []byte {
	dst = append(dst, uint8(s.count(group)))
	if list := s.groups[group]; !list.over {
		for _, item := range list.items {
			dst = append(dst, item[:]...)
		}
	}
	return dst
}

func (s *cappedUUIDs) MergeState(r *wire.Reader, group uint32) {
	data, over := readCapped(r, s.most, uuidBytes)
	s.groups[group].over = s.groups[group].over || over
	for ; len(data) >= uuidBytes; data = data[uuidBytes:] {
		s.add(group, [uuidBytes]byte(data))
	}
}
