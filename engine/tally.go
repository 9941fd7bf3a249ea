package engine

import (
	"sync"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A tally counts the rows of each key, for all workers and under one lock.
type tally struct {
	mu      sync.Mutex
	table   *hashtable.Table
	counts  []uint64
	account memory.Account
}

func (x *execution) newTally(keys []*expr.Column) *tally {
	return &tally{table: hashtable.New(typesOf(keys)), account: memory.Account{Budget: x.budget}}
}

// add counts rows, and returns how many of each one's key came before it.
func (t *tally) add(w *Worker, keys vector.Batch) ([]uint64, error) {
	numbers, earlier := vector.Alloc[uint32](w.Arena, keys.Rows), vector.Alloc[uint64](w.Arena, keys.Rows)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.table.GrowUnless(w.Err, keys.Rows); err != nil {
		return nil, err
	}
	t.table.Insert(w.Arena, keys.Columns, keys.Rows, numbers)
	t.counts = append(t.counts, make([]uint64, t.table.Len()-len(t.counts))...)
	for row, number := range numbers {
		earlier[row] = t.counts[number]
		t.counts[number]++
	}
	return earlier, t.account.Resize(t.table.Bytes() + 8*cap(t.counts))
}

// take uses up one counted row for each row that it can, and returns the rows for which it
// could, or those for which it could not. No rows may be added any more.
func (t *tally) take(w *Worker, keys vector.Batch, matched bool) []uint32 {
	numbers := vector.Alloc[uint32](w.Arena, keys.Rows)
	t.table.Find(w.Arena, keys.Columns, keys.Rows, numbers)
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := numbers[:0]
	for row, number := range numbers {
		found := number != hashtable.NotFound && t.counts[number] > 0
		if found {
			t.counts[number]--
		}
		if found == matched {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func (t *tally) close() { t.account.Close() }
