package engine

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/shuffle"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// mostShardBits leaves each shard enough rows of a batch to pay for its lock.
const mostShardBits = 6

// A tally counts the rows of each key, for all workers. The keys are divided by their hash
// among shards, of which there are enough that workers seldom meet at one.
type tally struct {
	layout    *hashtable.Layout
	shards    []tallyShard
	shardBits int
	bytes     atomic.Int64 // changes only when a shard grows
	locals    workers.Local[batchKeys]
}

// batchKeys is a worker's table of the keys in one batch, so that a frequent key goes to its shard once.
type batchKeys struct {
	table   *hashtable.Table
	pause   int // the batches to go before it is tried again
	account memory.Account
}

// distinctPause is how many batches are not collapsed after one whose keys mostly differed.
const distinctPause = 32

type tallyShard struct {
	mu      sync.Mutex
	table   *hashtable.Table
	counts  []uint64
	bytes   int
	failure error // of a table that could not grow, which no other worker may touch
	account memory.Account
}

func (x *execution) newTally(keys []*expr.Column) *tally {
	t := &tally{layout: hashtable.NewLayout(typesOf(keys)), shardBits: min(bits.Len(uint(7*(x.team.Size()-1))), mostShardBits)}
	t.shards = make([]tallyShard, 1<<t.shardBits)
	for i := range t.shards {
		s := &t.shards[i]
		s.account.Budget = x.budget
		s.table = t.layout.NewTableIn(&s.account)
	}
	t.locals = workers.NewLocal(x.team, func() *batchKeys {
		b := &batchKeys{account: memory.Account{Budget: x.budget}}
		b.table = t.layout.NewTableIn(&b.account)
		return b
	})
	return t
}

// collapse returns keys, which of them each row has, and how many rows have each. The keys may repeat.
func (t *tally) collapse(w *Worker, batch vector.Batch) (keys hashtable.Packed, keyOf []uint32, rows []uint64) {
	a, b := w.Arena, t.locals.Of(w)
	if b.pause > 0 {
		b.pause--
		return t.layout.PackKeys(a, batch.Columns, batch.Rows), vector.Sequence(a, batch.Rows), vector.Fill[uint64](a, 1, batch.Rows)
	}
	keyOf = vector.Alloc[uint32](a, batch.Rows)
	b.table.Reset()
	b.table.Insert(a, batch.Columns, batch.Rows, keyOf)
	if b.table.Len() > batch.Rows/2 {
		b.pause = distinctPause
	}
	rows = vector.Zeros[uint64](a, b.table.Len())
	for _, key := range keyOf {
		rows[key]++
	}
	return b.table.Packed(), keyOf, rows
}

// eachShard calls visit with the keys that belong to each shard, and their positions among all, and holds
// its lock meanwhile. Shards that are in use are put off.
func (t *tally) eachShard(a *vector.Arena, keys hashtable.Packed, visit func(s *tallyShard, keys hashtable.Packed, at []uint32) error) error {
	if len(t.shards) == 1 {
		return visit(&t.shards[0], keys, vector.Sequence(a, keys.Rows))
	}
	owners, starts := t.layout.Partitions(a, keys), vector.Zeros[uint32](a, len(t.shards)+1)
	for i := range owners {
		owners[i] >>= hashtable.PartitionBits - t.shardBits
	}
	order := shuffle.Order(a, owners, starts)
	keys = keys.Take(a, order)
	visitLocked := func(i uint32) error {
		defer t.shards[i].mu.Unlock()
		return visit(&t.shards[i], keys.Slice(int(starts[i]), int(starts[i+1])), order[starts[i]:starts[i+1]])
	}
	var busy []uint32
	for i := range uint32(len(t.shards)) {
		if starts[i] == starts[i+1] {
			continue
		}
		if !t.shards[i].mu.TryLock() {
			busy = append(busy, i)
		} else if err := visitLocked(i); err != nil {
			return err
		}
	}
	for _, i := range busy {
		t.shards[i].mu.Lock()
		if err := visitLocked(i); err != nil {
			return err
		}
	}
	return nil
}

// add counts rows, and returns how many of each one's key came before it.
func (t *tally) add(w *Worker, batch vector.Batch) ([]uint64, error) {
	keys, keyOf, rows := t.collapse(w, batch)
	numbers, before := vector.Alloc[uint32](w.Arena, keys.Rows), vector.Alloc[uint64](w.Arena, keys.Rows)
	err := t.eachShard(w.Arena, keys, func(s *tallyShard, keys hashtable.Packed, at []uint32) error {
		if s.failure == nil {
			s.failure = errs.Guard(func() error { return s.insert(w, keys, numbers[:keys.Rows]) })
		}
		if s.failure != nil {
			return s.failure
		}
		for i, key := range at {
			before[key] = s.counts[numbers[i]]
			s.counts[numbers[i]] += rows[key]
		}
		if bytes := s.table.Bytes() + 8*cap(s.counts); bytes != s.bytes {
			t.bytes.Add(int64(bytes - s.bytes))
			s.bytes = bytes
		}
		return nil
	})
	earlier := vector.Alloc[uint64](w.Arena, batch.Rows)
	for row, key := range keyOf {
		earlier[row] = before[key]
		before[key]++
	}
	return earlier, err
}

func (s *tallyShard) insert(w *Worker, keys hashtable.Packed, numbers []uint32) error {
	if err := s.table.GrowUnless(w.Err, keys.Rows); err != nil {
		return err
	}
	s.table.InsertPacked(keys, numbers)
	s.counts = memory.Resized(&s.account, s.counts, s.table.Len())
	return nil
}

// take uses up one counted row for each row that it can, and returns the mask of those. No rows may be added any more.
func (t *tally) take(w *Worker, batch vector.Batch) ([]uint8, error) {
	keys, keyOf, rows := t.collapse(w, batch)
	numbers, taken := vector.Alloc[uint32](w.Arena, keys.Rows), vector.Zeros[uint64](w.Arena, keys.Rows)
	err := t.eachShard(w.Arena, keys, func(s *tallyShard, keys hashtable.Packed, at []uint32) error {
		s.table.FindPacked(keys, numbers[:keys.Rows])
		for i, key := range at {
			if number := numbers[i]; number != hashtable.NotFound {
				taken[key] = min(rows[key], s.counts[number])
				s.counts[number] -= taken[key]
			}
		}
		return nil
	})
	matched := vector.Alloc[uint8](w.Arena, batch.Rows)
	for row, key := range keyOf {
		one := min(taken[key], 1)
		matched[row], taken[key] = uint8(one), taken[key]-one
	}
	return matched, err
}

func (t *tally) close() {
	for b := range t.locals.All() {
		b.table = nil
		b.account.Close()
	}
	for i := range t.shards {
		s := &t.shards[i]
		s.table, s.counts = nil, nil
		s.account.Close()
	}
}
