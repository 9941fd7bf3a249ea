package join

import (
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/parse"
)

// mostRows leaves room in 32 bits for the missing row and the ends of lists.
const mostRows = 1<<32 - 4

// A table is build rows in memory, and what finds them. It must be closed.
type table struct {
	*spec
	account memory.Account
	arena   *vector.Arena // for what is computed from the rows

	columns []*payload
	// missing is the number of rows, and the row of defaults that follows them.
	missing uint32
	// indexes has one for the join's keys, or one for each of its alternatives.
	indexes []*index
	band    *band // nil unless it pays
	asof    *asofOrder
	used    []uint32 // a bit for each row, if the kind of join asks

	given   workers.Local[int] // how many rows each worker has given
	encoded atomic.Bool
}

// newTable takes the batches of some stores, and closes those as soon as it can.
func (s *spec) newTable(batches []vector.Batch, from stores) (_ *table, err error) {
	t := &table{spec: s, account: memory.Account{Budget: s.team.Budget}, arena: vector.NewArena(s.team.Budget)}
	t.given = workers.NewLocal(s.team, func() *int { return new(int) })
	b := &builder{team: s.team, kept: &t.account, scratch: &memory.Account{Budget: s.team.Budget}, firstOnly: s.firstOnly()}
	defer b.scratch.Close()
	for _, batch := range batches {
		b.rows += batch.Rows
	}
	if int64(b.rows) > mostRows {
		return nil, errs.Limit("the build side of a join has more than %d rows", int64(mostRows))
	}
	t.missing = uint32(b.rows)
	err = errs.Guard(func() error {
		columns, err := b.concat(s.rightTypes, batches)
		if from.close(); err != nil {
			return err
		}
		for _, column := range columns {
			t.columns = append(t.columns, t.newPayload(column))
		}
		if s.keepsRight || s.claims {
			t.used = memory.Make[uint32](b.kept, b.rows/32+1)
		}
		return t.index(b, vector.Batch{Columns: columns, Rows: b.rows + 1})
	})
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// index takes the rows with the missing one.
func (t *table) index(b *builder, rows vector.Batch) error {
	if t.node.Kind == parse.PasteJoin {
		return nil
	}
	rows = rows.Slice(t.arena, 0, b.rows)
	for _, keys := range t.keySets {
		columns, err := keys.right.Run(t.arena, rows)
		if err != nil {
			return err
		}
		for i, column := range columns {
			columns[i] = vector.Unwrap(t.arena, column)
		}
		x, err := b.newIndex(columns, keys.nullSafe, t.node.LeftSorted)
		if err != nil {
			return err
		}
		t.indexes = append(t.indexes, x)
	}
	switch {
	case t.node.Asof != nil:
		return t.sortForAsof(b)
	case t.node.Band != nil:
		return t.sortForBand(b, rows)
	}
	return nil
}

// sortLists calls sort, in several workers, with the rows of each key and their place among all members.
func (b *builder) sortLists(bounds, members []uint32, sort func(a *vector.Arena, start uint32, rows []uint32)) error {
	const listsPerTask = 64
	lists := len(bounds) - 1
	return b.team.Each(b.workers(), (lists+listsPerTask-1)/listsPerTask, func(w *workers.Worker, task int) error {
		for i, mark := task*listsPerTask, w.Arena.Mark(); i < min((task+1)*listsPerTask, lists); i++ {
			sort(w.Arena, bounds[i], members[bounds[i]:bounds[i+1]])
			w.Arena.Rewind(mark)
		}
		return nil
	})
}

func (t *table) isUsed(row uint32) bool { return atomic.LoadUint32(&t.used[row/32])>>(row%32)&1 != 0 }

// use records that a build row has a match, and reports whether that is its first.
func (t *table) use(row uint32) bool {
	return !t.isUsed(row) && atomic.OrUint32(&t.used[row/32], 1<<(row%32))>>(row%32)&1 == 0
}

// finish gives the build rows that found no match, if the join keeps them.
func (t *table) finish() error {
	if !t.keepsRight {
		return nil
	}
	defaults := defaultsOf(t.leftTypes, 1)
	b := builder{team: t.team, rows: int(t.missing)}
	return b.eachBatch(func(w *workers.Worker, from, to int) error {
		right, n := vector.Alloc[uint32](w.Arena, to-from), 0
		for row := uint32(from); row < uint32(to); row++ {
			right[n] = row
			n += int(flag(!t.isUsed(row)))
		}
		return t.give(w, defaults, pairs{vector.Zeros[uint32](w.Arena, n), right[:n]})
	})
}

// give hands pairs to the sink. If their left is nil, they have every probe row in turn.
func (t *table) give(w *workers.Worker, left vector.Batch, rows pairs) error {
	if len(rows.right) == 0 {
		return nil
	}
	// Encoding costs little beside the result once a worker has given more rows than the table has.
	given := t.given.Of(w)
	if *given += len(rows.right); *given > int(t.missing)+vector.BatchRows/4 && !t.encoded.Load() && !t.encoded.Swap(true) {
		for i, column := range t.columns {
			if slices.Contains(t.output, len(t.leftTypes)+i) {
				column.encode(w.Arena, t.rightTypes[i])
			}
		}
	}
	return t.out(w, t.gather(w.Arena, left, rows, t.output))
}

// gather returns the columns at some positions for pairs of rows.
func (t *table) gather(a *vector.Arena, left vector.Batch, rows pairs, at []int) vector.Batch {
	batch := vector.Batch{Columns: make([]vector.Vector, len(at)), Rows: len(rows.right)}
	for i, position := range at {
		switch earlier := slices.Index(at[:i], position); {
		case earlier >= 0:
			batch.Columns[i] = batch.Columns[earlier]
		case position >= len(t.leftTypes):
			batch.Columns[i] = t.columns[position-len(t.leftTypes)].take(a, rows.right)
		case rows.left == nil:
			batch.Columns[i] = left.Columns[position]
		default:
			batch.Columns[i] = left.Columns[position].Take(a, rows.left)
		}
	}
	return batch
}

func (t *table) close() {
	for _, column := range t.columns {
		column.account.Close()
	}
	t.account.Close()
	t.arena.Close()
}
