package engine

import (
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// recentBytes bounds a worker's table of recent keys, to about what its cache holds.
const recentBytes = 1 << 20

// A keySet is a table of keys that all workers add to, until it is frozen. Each worker drops the
// keys that it has added lately before it takes the lock, so frequent keys cause no queue.
type keySet struct {
	layout   *hashtable.Layout
	recent   workers.Local[recentKeys]
	parallel atomic.Bool // a helper has added keys
	frozen   atomic.Bool // table changes no more, and may be read without the lock

	mu      sync.Mutex
	table   *hashtable.Table
	account memory.Account
}

type recentKeys struct {
	table   *hashtable.Table
	account memory.Account
}

func (x *execution) newKeySet(keys []*expr.Column) *keySet {
	s := &keySet{layout: hashtable.NewLayout(typesOf(keys)), account: memory.Account{Budget: x.budget}}
	s.table = s.layout.NewTableIn(&s.account)
	s.recent = workers.NewLocal(x.team, func() *recentKeys {
		return &recentKeys{s.layout.NewTable(), memory.Account{Budget: x.budget}}
	})
	return s
}

// add returns the first row of each key that is new. Then it asks full, under the lock, whether to
// freeze the set. If that has happened already it adds nothing and reports false.
func (s *keySet) add(w *Worker, keys vector.Batch, full func() bool) (rows []uint32, added bool, err error) {
	if s.frozen.Load() {
		return nil, false, nil
	}
	var unseen []uint32
	if w.Index > 0 && !s.parallel.Load() {
		s.parallel.Store(true)
	}
	if s.parallel.Load() {
		recent := s.recent.Of(w)
		if recent.table.Bytes() > recentBytes {
			recent.table = s.layout.NewTable()
		}
		if unseen = insertNew(w.Arena, recent.table, keys); len(unseen) == 0 {
			return nil, true, nil
		}
		if err := recent.account.Resize(recent.table.Bytes()); err != nil {
			return nil, false, err
		}
		keys = keys.Take(w.Arena, unseen)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frozen.Load() {
		return nil, false, nil
	}
	if err := s.table.GrowUnless(w.Err, keys.Rows); err != nil {
		return nil, false, err
	}
	if rows = insertNew(w.Arena, s.table, keys); unseen != nil {
		rows = vector.Gather(w.Arena, unseen, rows)
	}
	s.frozen.Store(full())
	return rows, true, nil
}

// insertNew inserts keys and returns the first row of each that is new.
func insertNew(a *vector.Arena, table *hashtable.Table, keys vector.Batch) []uint32 {
	numbers, next := vector.Alloc[uint32](a, keys.Rows), uint32(table.Len())
	table.Insert(a, keys.Columns, keys.Rows, numbers)
	rows := numbers[:0]
	for row := 0; int(next) < table.Len(); row++ {
		if numbers[row] == next {
			rows, next = append(rows, uint32(row)), next+1
		}
	}
	return rows
}

// filter returns the rows whose keys are in a frozen set, or those whose keys are not.
func (s *keySet) filter(a *vector.Arena, keys vector.Batch, present bool) []uint32 {
	numbers := vector.Alloc[uint32](a, keys.Rows)
	s.table.Find(a, keys.Columns, keys.Rows, numbers)
	rows := numbers[:0]
	for row, number := range numbers {
		if (number != hashtable.NotFound) == present {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func (s *keySet) close() {
	s.table = nil
	s.account.Close()
	for recent := range s.recent.All() {
		recent.table = nil
		recent.account.Close()
	}
}
