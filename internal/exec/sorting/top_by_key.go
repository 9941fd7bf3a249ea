package sorting

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A TopByKey stands before a Sorter of whose rows only the first few of each key are wanted, as by LIMIT BY.
// Each worker drops the rows that it has seen enough better ones than. One that is left with
// more rows than its cache holds passes them on, and all later ones.
type TopByKey struct {
	sorter *Sorter
	keys   []int
	limit  uint32
	locals workers.Local[keyedCandidates]
}

// keyedCandidates is the rows that one worker has not dropped.
type keyedCandidates struct {
	table       *hashtable.Table // nil once rows are passed on
	rows, spare *vector.Tuple
	keyOf       []uint32 // by row
	trimmed     int      // the rows that the last trim left
	// By key, for those that had enough rows at the last trim: the last of them, and its first digit.
	bounds  []uint32
	digits  []uint64
	account memory.Account
}

// NewTopByKey returns one that keeps at least limit rows for each value of the columns at the given positions.
// The limit is from 1 to MostTop. It must be closed.
func NewTopByKey(sorter *Sorter, keys []int, limit int) *TopByKey {
	keyTypes := make([]*types.Type, len(keys))
	for i, key := range keys {
		keyTypes[i] = sorter.columns[key]
	}
	layout := hashtable.NewLayout(keyTypes)
	return &TopByKey{sorter, keys, uint32(limit), workers.NewLocal(sorter.team, func() *keyedCandidates {
		c := &keyedCandidates{account: memory.Account{Budget: sorter.team.Budget}}
		c.table, c.rows, c.spare = layout.NewTableIn(&c.account), newRows(&c.account, sorter.columns), newRows(&c.account, sorter.columns)
		return c
	})}
}

// Add takes in a batch. Different workers may call it at the same time.
func (t *TopByKey) Add(w *workers.Worker, batch vector.Batch) error {
	c := t.locals.Of(w)
	if c.table == nil {
		return t.sorter.Add(w, batch)
	}
	keys, numbers := make([]vector.Vector, len(t.keys)), vector.Alloc[uint32](w.Arena, batch.Rows)
	for i, key := range t.keys {
		keys[i] = batch.Columns[key]
	}
	c.table.Insert(w.Arena, keys, batch.Rows, numbers)
	hopeful := t.hopeful(w.Arena, c, batch, numbers)
	c.rows.AppendRows(asTuple(batch), hopeful)
	c.keyOf = append(memory.Grow(&c.account, c.keyOf, len(hopeful)), vector.Gather(w.Arena, numbers, hopeful)...)
	if c.rows.Rows >= 2*c.trimmed+vector.BatchRows {
		if err := t.trim(w, c); err != nil {
			return err
		}
	}
	if size := int64(vector.Size(c.rows)); c.trimmed > runRows || size > min(2*runBytes, w.Budget.Room()/int64(16*w.Size())) {
		return t.passOn(w, c)
	}
	return nil
}

// firstDigits returns a word for each row that orders it as far as one word can.
func (o Order) firstDigits(a *vector.Arena, batch vector.Batch) []uint64 {
	words, first := vector.Alloc[uint64](a, batch.Rows), newDigits(vector.Unwrap(a, batch.Columns[o[0].Column]), o[0])
	if !first.load(words, vector.Sequence(a, batch.Rows), 0) {
		clear(words)
	}
	return words
}

// noBound is the bound of a key that has too few rows.
const noBound = math.MaxUint32

// hopeful returns the rows that come before the bounds of their keys.
func (t *TopByKey) hopeful(a *vector.Arena, c *keyedCandidates, batch vector.Batch, numbers []uint32) []uint32 {
	order, rows := t.sorter.order, vector.Alloc[uint32](a, batch.Rows)[:0]
	for row, digit := range order.firstDigits(a, batch) {
		key := int(numbers[row])
		if key < len(c.digits) && digit > c.digits[key] {
			continue
		}
		if key >= len(c.digits) || digit < c.digits[key] || c.bounds[key] == noBound ||
			order.Compare(batch.Columns, row, c.rows.Fields, int(c.bounds[key])) < 0 {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// trim sorts the candidates and keeps the first of each key.
func (t *TopByKey) trim(w *workers.Worker, c *keyedCandidates) error {
	a := w.Arena
	defer a.Rewind(a.Mark())
	sorted, err := t.sorter.order.Permutation(w, c.rows.Batch(), c.rows.Rows)
	if err != nil {
		return err
	}
	c.bounds, c.digits = memory.Resized(&c.account, c.bounds, c.table.Len()), memory.Resized(&c.account, c.digits, c.table.Len())
	for key := range c.bounds {
		c.bounds[key], c.digits[key] = noBound, math.MaxUint64
	}
	kept, counts, digits := sorted[:0], vector.Zeros[uint32](a, c.table.Len()), t.sorter.order.firstDigits(a, c.rows.Batch())
	for _, row := range sorted {
		key := c.keyOf[row]
		if counts[key]++; counts[key] == t.limit {
			c.bounds[key], c.digits[key] = uint32(len(kept)), digits[row]
		}
		if counts[key] <= t.limit {
			kept = append(kept, row)
		}
	}
	c.spare.Reset()
	c.spare.AppendRows(c.rows, kept)
	c.rows, c.spare, c.trimmed = c.spare, c.rows, len(kept)
	c.keyOf = append(c.keyOf[:0], vector.Gather(a, c.keyOf, kept)...)
	return nil
}

func (t *TopByKey) passOn(w *workers.Worker, c *keyedCandidates) error {
	if c.table == nil {
		return nil
	}
	defer c.close()
	return emitSlices(w, c.rows.Batch(), t.sorter.Add)
}

// Flush gives the sorter the rows that are left. It follows the last Add, in the leader.
func (t *TopByKey) Flush() error {
	for c := range t.locals.All() {
		if err := t.passOn(t.sorter.team.Leader(), c); err != nil {
			return err
		}
	}
	return nil
}

// Close gives back the memory.
func (t *TopByKey) Close() {
	for c := range t.locals.All() {
		c.close()
	}
}

func (c *keyedCandidates) close() {
	c.account.Close()
	c.table, c.rows, c.spare, c.keyOf, c.bounds, c.digits = nil, nil, nil, nil, nil, nil
}
