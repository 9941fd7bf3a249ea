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

// Tallies is a sum of weights, or a count, for each distinct value of each group.
type Tallies struct {
	*Keyed
	weighted bool // by the second argument
	sorted   bool
	finish   func(a *vector.Arena, t Tally) vector.Vector
}

// A Tally is lists of distinct values with their weights.
type Tally struct {
	Offsets         []int
	Values, Weights vector.Vector
}

// Tallying returns the function whose results finish makes from a tally of values of a type.
// The weights are counts, or the sums of a second argument of the given type.
func Tallying(result, value, weight *types.Type, sorted bool, finish func(*vector.Arena, Tally) vector.Vector) *Func {
	weights := func(account *memory.Account) States { return &Counts{Account: account} }
	if weight != nil {
		weights = newSums(weight, weight)
	}
	return &Func{Type: result, New: func(account *memory.Account) States {
		return &Tallies{NewKeyed(account, []*types.Type{value}, weights(account)), weight != nil, sorted, finish}
	}}
}

// WeightType has a second argument, if there is one, made UInt64, and returns that type or nil.
func (b *Binding) WeightType() *types.Type {
	if len(b.Args) < 2 {
		return nil
	}
	b.Require(b.Args[1].IsInteger())
	b.Convert(1, types.UInt64)
	return types.UInt64
}

func (s *Tallies) Add(in *Input) error {
	values := in.Joined()
	if s.weighted {
		values = in.Args[0]
	}
	return s.AddUnder(in, values, func(int) []vector.Vector { return in.Args[1:] })
}

func (s *Tallies) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	itemsOf := s.Items
	if s.sorted {
		itemsOf = s.SortedItems
	}
	offsets, items := itemsOf(a, groups)
	entries, err := s.Entries(a, items)
	if err != nil {
		return nil, err
	}
	return s.finish(a, Tally{offsets, entries[0], entries[1]}), nil
}

// StoredTally is tallying of sums of weights, with the stored form of ClickHouse's maps: a count, and each value
// with its weight. They are in the order of a set that starts with 16 cells. A missing weight is 1.
func (b *Binding) StoredTally(result, value, weight *types.Type, hash func(value []byte) uint64, finish func(*vector.Arena, Tally) vector.Vector) *Func {
	if !b.Stored {
		return Tallying(result, value, weight, true, finish)
	}
	columns := []*types.Type{value, cmp.Or(weight, types.UInt64)}
	entry := wire.Binary(types.Tuple(columns...))
	f := b.StoredAs(Tallying(result, value, columns[1], true, finish), RowForm{
		Types: columns, Read: ReadEntries(entry), Skip: entry.SkipList,
		Write: func(dst []byte, states States, group uint32) []byte {
			_, items := states.(*Tallies).Items(nil, []uint32{group})
			fields, _ := states.(*Tallies).Entries(nil, items) // sums cannot fail
			entries := &vector.Tuple{Fields: fields, Rows: len(items)}
			return entry.AppendList(dst, entries.Take(nil, cellOrder(SetKeys(nil, value, fields[0]), hash)))
		},
	})
	if weight != nil {
		return f
	}
	return f.Preparing(func(in *Input) (*Input, error) {
		return in.With(in.Args[0], vector.Repeat(vector.Of[uint64](1), in.Rows)), nil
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

// LowWord returns the first 8 bytes of a number.
func LowWord(number []byte) uint64 {
	var word [8]byte
	copy(word[:], number)
	return binary.LittleEndian.Uint64(word[:])
}
