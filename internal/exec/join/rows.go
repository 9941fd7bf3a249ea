package join

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A store keeps copies of one worker's batches. They have no Const or Dict in them.
type store struct {
	arena   *vector.Arena
	account memory.Account // for arrays, tuples and the like
	batches []vector.Batch
	size    size
}

// A size is that of some rows.
type size struct{ rows, bytes int }

func (s size) plus(other size) size { return size{s.rows + other.rows, s.bytes + other.bytes} }

func newStore(budget *memory.Budget) *store {
	return &store{arena: vector.NewArena(budget), account: memory.Account{Budget: budget}}
}

// copy returns a copy that lasts until the store is closed.
func (s *store) copy(scratch *vector.Arena, list []*types.Type, batch vector.Batch) vector.Batch {
	const overhead = 96 // of a batch and of each vector, so that no endless input is free
	copied := vector.Batch{Columns: make([]vector.Vector, len(list)), Rows: batch.Rows}
	for i, t := range list {
		copied.Columns[i] = s.copyVector(t, vector.Unwrap(scratch, batch.Columns[i]))
	}
	s.size = s.size.plus(size{batch.Rows, overhead * (1 + len(list))})
	return copied
}

func (s *store) copyVector(t *types.Type, v vector.Vector) vector.Vector {
	switch v := v.(type) {
	case vector.Raw:
		return v.FromData(s.copyBytes(v.Data()))
	case *vector.Strings:
		s.size.bytes += 8 * len(v.Offsets)
		return &vector.Strings{Offsets: append(vector.Alloc[int](s.arena, len(v.Offsets))[:0], v.Offsets...), Data: s.copyBytes(v.Data)}
	case *vector.Nullable:
		return &vector.Nullable{Nulls: s.copyBytes(v.Nulls), Values: s.copyVector(t.Bare(), v.Values)}
	}
	copied := vector.NewIn(&s.account, t)
	copied.Append(v)
	s.size.bytes += copied.Bytes()
	return copied
}

func (s *store) copyBytes(data []byte) []byte {
	s.size.bytes += len(data)
	return append(vector.Alloc[byte](s.arena, len(data))[:0], data...)
}

func (s *store) close() {
	s.arena.Close()
	s.account.Close()
	s.batches, s.size = nil, size{}
}

// concat joins the batches of stores into one, and adds a row of defaults: the missing row.
func (b *builder) concat(list []*types.Type, batches []vector.Batch) (columns []vector.Vector, err error) {
	columns = make([]vector.Vector, len(list))
	pieces := make([]vector.Vector, len(batches)+1)
	for i, t := range list {
		for k, batch := range batches {
			pieces[k] = batch.Columns[i]
		}
		pieces[len(batches)] = vector.Default(t)
		if columns[i], err = b.concatVectors(t, pieces); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (b *builder) concatVectors(t *types.Type, pieces []vector.Vector) (vector.Vector, error) {
	switch first := pieces[0].(type) {
	case vector.Raw:
		data, _, err := b.concatBytes(pieces, func(v vector.Vector) []byte { return v.(vector.Raw).Data() })
		return first.FromData(data), err
	case *vector.Strings:
		return b.concatStrings(pieces)
	case *vector.Nullable:
		nulls, _, err := b.concatBytes(pieces, func(v vector.Vector) []byte { return v.(*vector.Nullable).Nulls })
		if err != nil {
			return nil, err
		}
		inner := make([]vector.Vector, len(pieces))
		for i, piece := range pieces {
			inner[i] = piece.(*vector.Nullable).Values
		}
		values, err := b.concatVectors(t.Bare(), inner)
		return &vector.Nullable{Nulls: nulls, Values: values}, err
	}
	all := vector.NewIn(b.kept, t)
	for _, piece := range pieces {
		all.Append(piece)
	}
	return all, nil
}

// concatBytes also returns where the bytes of each piece start.
func (b *builder) concatBytes(pieces []vector.Vector, bytesOf func(vector.Vector) []byte) (data []byte, starts []int, err error) {
	starts = make([]int, len(pieces)+1)
	for i, piece := range pieces {
		starts[i+1] = starts[i] + len(bytesOf(piece))
	}
	total := starts[len(pieces)]
	data = memory.Alloc[byte](b.kept, (total+simd.Slack+7)&^7)[:total]
	return data, starts, b.each(len(pieces), func(i int) { copy(data[starts[i]:], bytesOf(pieces[i])) })
}

func (b *builder) concatStrings(pieces []vector.Vector) (vector.Vector, error) {
	data, starts, err := b.concatBytes(pieces, func(v vector.Vector) []byte { return v.(*vector.Strings).Data })
	if err != nil {
		return nil, err
	}
	firstRows := make([]int, len(pieces)+1)
	for i, piece := range pieces {
		firstRows[i+1] = firstRows[i] + piece.Len()
	}
	offsets := memory.Alloc[int](b.kept, firstRows[len(pieces)]+1)
	offsets[0] = 0
	return &vector.Strings{Offsets: offsets, Data: data}, b.each(len(pieces), func(i int) {
		ends := offsets[1+firstRows[i]:]
		for row, end := range pieces[i].(*vector.Strings).Offsets[1:] {
			ends[row] = starts[i] + end
		}
	})
}

// stores is a store for each worker.
type stores struct{ workers.Local[store] }

func newStores(team *workers.Team) stores {
	return stores{workers.NewLocal(team, func() *store { return newStore(team.Budget) })}
}

func (s stores) close() {
	for each := range s.All() {
		each.close()
	}
}
