package aggregate

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// tallies is a sum of weights, or a count, for each distinct value of each group.
type tallies struct {
	*keyed
	weighted bool // by the second argument
	sorted   bool
	finish   func(a *vector.Arena, t tally) vector.Vector
}

// A tally is lists of distinct values with their weights.
type tally struct {
	offsets         []int
	values, weights vector.Vector
}

// tallying returns the function whose results finish makes from a tally of values of a type.
// The weights are counts, or the sums of a second argument of the given type.
func tallying(result, value, weight *types.Type, sorted bool, finish func(*vector.Arena, tally) vector.Vector) *Func {
	weights := func(account *memory.Account) States { return &counts{account: account} }
	if weight != nil {
		weights = newSums(weight, weight)
	}
	return &Func{Type: result, New: func(account *memory.Account) States {
		return &tallies{newKeyed(account, []*types.Type{value}, weights(account)), weight != nil, sorted, finish}
	}}
}

// weightType has a second argument, if there is one, made UInt64, and returns that type or nil.
func (b *binding) weightType() *types.Type {
	if len(b.args) < 2 {
		return nil
	}
	b.require(b.args[1].IsInteger())
	b.convert(1, types.UInt64)
	return types.UInt64
}

func (s *tallies) Add(in *Input) error {
	values := in.joined()
	if s.weighted {
		values = in.Args[0]
	}
	return s.addUnder(in, values, func(int) []vector.Vector { return in.Args[1:] })
}

func (s *tallies) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	itemsOf := s.items
	if s.sorted {
		itemsOf = s.sortedItems
	}
	offsets, items := itemsOf(a, groups)
	entries, err := s.entries(a, items)
	if err != nil {
		return nil, err
	}
	return s.finish(a, tally{offsets, entries[0], entries[1]}), nil
}

// storedTally is tallying of sums of weights, with the stored form of ClickHouse's maps: a count, and each value
// with its weight. They are in the order of a set that starts with 16 cells. A missing weight is 1.
func (b *binding) storedTally(result, value, weight *types.Type, hash func(value []byte) uint64, finish func(*vector.Arena, tally) vector.Vector) *Func {
	if !b.stored {
		return tallying(result, value, weight, true, finish)
	}
	columns := []*types.Type{value, cmp.Or(weight, types.UInt64)}
	entry := wire.Binary(types.Tuple(columns...))
	f := b.storedAs(tallying(result, value, columns[1], true, finish), rowForm{
		types: columns, read: readEntries(entry), skip: entry.SkipList,
		write: func(dst []byte, states States, group uint32) []byte {
			_, items := states.(*tallies).items(nil, []uint32{group})
			fields, _ := states.(*tallies).entries(nil, items) // sums cannot fail
			entries := &vector.Tuple{Fields: fields, Rows: len(items)}
			return entry.AppendList(dst, entries.Take(nil, cellOrder(setKeys(nil, value, fields[0]), hash)))
		},
	})
	if weight != nil {
		return f
	}
	return f.preparing(func(in *Input) (*Input, error) {
		return in.with(in.Args[0], vector.Repeat(vector.Of[uint64](1), in.Rows)), nil
	})
}

// cellOrder returns the order in which a set of ClickHouse's lists numbers.
func cellOrder(numbers *vector.Strings, hash func([]byte) uint64) []uint32 {
	order, hashes := vector.Sequence(nil, numbers.Len()), make([]uint64, numbers.Len())
	for i := range hashes {
		if number := numbers.At(i); slices.Max(number) != 0 {
			hashes[i] = hash(number) | 1<<63
		}
	}
	sketch.InCellOrder(order, hashes, 16)
	return order
}

// lowWord returns the first 8 bytes of a number.
func lowWord(number []byte) uint64 {
	var word [8]byte
	copy(word[:], number)
	return binary.LittleEndian.Uint64(word[:])
}
