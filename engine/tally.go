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
}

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
	return t
}

// eachShard calls visit with the rows that belong to each shard, and their keys, and holds its lock meanwhile.
// Shards that are in use are put off.
func (t *tally) eachShard(a *vector.Arena, batch vector.Batch, visit func(s *tallyShard, keys hashtable.Packed, rows []uint32) error) error {
	keys := t.layout.PackKeys(a, batch.Columns, batch.Rows)
	if len(t.shards) == 1 {
		return visit(&t.shards[0], keys, vector.Sequence(a, batch.Rows))
	}
	owners, starts := t.layout.Partitions(a, keys), vector.Zeros[uint32](a, len(t.shards)+1)
	for row := range owners {
		owners[row] >>= hashtable.PartitionBits - t.shardBits
	}
	rows := shuffle.Order(a, owners, starts)
	keys = keys.Take(a, rows)
	visitLocked := func(i uint32) error {
		defer t.shards[i].mu.Unlock()
		return visit(&t.shards[i], keys.Slice(int(starts[i]), int(starts[i+1])), rows[starts[i]:starts[i+1]])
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
	numbers, earlier := vector.Alloc[uint32](w.Arena, batch.Rows), vector.Alloc[uint64](w.Arena, batch.Rows)
	return earlier, t.eachShard(w.Arena, batch, func(s *tallyShard, keys hashtable.Packed, rows []uint32) error {
		if s.failure == nil {
			s.failure = errs.Guard(func() error { return s.insert(w, keys, numbers[:keys.Rows]) })
		}
		if s.failure != nil {
			return s.failure
		}
		for i, row := range rows {
			earlier[row] = s.counts[numbers[i]]
			s.counts[numbers[i]]++
		}
		if bytes := s.table.Bytes() + 8*cap(s.counts); bytes != s.bytes {
			t.bytes.Add(int64(bytes - s.bytes))
			s.bytes = bytes
		}
		return nil
	})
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
	numbers, matched := vector.Alloc[uint32](w.Arena, batch.Rows), vector.Zeros[uint8](w.Arena, batch.Rows)
	return matched, t.eachShard(w.Arena, batch, func(s *tallyShard, keys hashtable.Packed, rows []uint32) error {
		s.table.FindPacked(keys, numbers[:keys.Rows])
		for i, row := range rows {
			if number := numbers[i]; number != hashtable.NotFound && s.counts[number] > 0 {
				s.counts[number]--
				matched[row] = 1
			}
		}
		return nil
	})
}

func (t *tally) close() {
	for i := range t.shards {
		s := &t.shards[i]
		s.table, s.counts = nil, nil
		s.account.Close()
	}
}
