package join

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A directory leads from codes to the build rows that have them.
type directory interface {
	// find overwrites the codes.
	find(a *vector.Arena, codes []uint64) candidates
	// lists returns the rows of all codes, and where one code's end and the next one's begin.
	// If no code has two rows, members is nil.
	lists(scratch *memory.Account) (bounds, members []uint32)
}

// An index finds the build rows that have a key, in ascending order.
type index struct {
	directory
	coder    coder
	nullSafe []bool
	keys     keyBatch // of the build rows
	missing  uint32
}

// newIndex takes flat keys, as for newKeyBatch. With mayMerge, the probe rows are likely to come sorted.
func (b *builder) newIndex(columns []vector.Vector, nullSafe []bool, mayMerge bool) (*index, error) {
	x := &index{nullSafe: nullSafe, missing: uint32(b.rows)}
	x.keys = newKeyBatch(nil, vector.Batch{Columns: columns[:len(nullSafe)], Rows: b.rows}, nullSafe)
	x.coder = newCoder(x.keys)
	for {
		if err := b.makeDirectory(x, columns, mayMerge); err != nil {
			return nil, err
		}
		if collides, err := b.collides(x, columns); err != nil || !collides {
			return x, err
		}
		seed := maphash.MakeSeed()
		x.coder.seed = &seed
	}
}

func (x *index) keysOf(a *vector.Arena, columns []vector.Vector, from, to int) keyBatch {
	return newKeyBatch(a, vector.Batch{Columns: columns}.Slice(a, from, to), x.nullSafe)
}

func (b *builder) makeDirectory(x *index, columns []vector.Vector, mayMerge bool) error {
	defer b.scratch.Close()
	codes, none := memory.Alloc[uint64](b.scratch, b.rows), x.coder.none
	err := b.eachBatch(func(w *workers.Worker, from, to int) error {
		x.coder.code(w.Arena, codes[from:to], x.keysOf(w.Arena, columns, from, to))
		return nil
	})
	if err != nil {
		return err
	}
	switch sorted := b.rows > 0 && codes[b.rows-1] != none && slices.IsSorted(codes); {
	case fitsArray(none, b.rows):
		x.directory, err = b.newArray(codes, none, sorted)
	case sorted && mayMerge:
		x.directory = b.newMerger(codes, none)
	default:
		x.directory, err = b.newHashTable(codes, none)
	}
	return err
}

// collides reports whether two keys have one code. If none do, a probe row need only be compared
// with its first candidate.
func (b *builder) collides(x *index, columns []vector.Vector) (bool, error) {
	if table, ok := x.directory.(*hashTable); x.coder.exact || ok && table.members == nil && !b.firstOnly {
		return false, nil
	}
	var collides atomic.Bool
	err := b.eachBatch(func(w *workers.Worker, from, to int) error {
		keys := x.keysOf(w.Arena, columns, from, to)
		if len(x.mistaken(w.Arena, keys, x.findCodes(w.Arena, keys))) > 0 {
			collides.Store(true)
		}
		return nil
	})
	return collides.Load(), err
}

func (x *index) findCodes(a *vector.Arena, keys keyBatch) candidates {
	codes := vector.Alloc[uint64](a, keys.rows)
	x.coder.code(a, codes, keys)
	return x.find(a, codes)
}

// mistaken returns the probe rows whose candidates have their code but another key.
func (x *index) mistaken(a *vector.Arena, keys keyBatch, found candidates) []uint32 {
	rows := pairsOf(a, found.firsts(a), x.missing)
	return vector.Gather(a, rows.left, vector.Select(a, keys.unequal(a, x.keys, rows)))
}

// lookUp takes keys as for newKeyBatch.
func (x *index) lookUp(a *vector.Arena, batch vector.Batch) candidates {
	if len(batch.Columns) == 1 {
		if dict, ok := batch.Columns[0].(*vector.Dict); ok && 2*dict.Values.Len() < batch.Rows {
			found := x.lookUp(a, vector.Batch{Columns: []vector.Vector{dict.Values}, Rows: dict.Values.Len()})
			if found.starts = vector.Spread(a, dict, found.starts); found.counts != nil {
				found.counts = vector.Spread(a, dict, found.counts)
			}
			return found
		}
	}
	keys := newKeyBatch(a, batch, x.nullSafe)
	found := x.findCodes(a, keys)
	if !x.coder.exact {
		for _, row := range x.mistaken(a, keys, found) {
			found.drop(row, x.missing)
		}
	}
	return found
}
