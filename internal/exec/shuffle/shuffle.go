// Package shuffle divides rows by the hash of some keys, so that each share can be worked on alone.
// It keeps them in memory or, once that is short, on disk.
package shuffle

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

const (
	buckets = 1 << hashtable.PartitionBits
	// A chunk is ordered by bucket within the cache, and yet has a fair number of rows for each.
	chunkBytes      = 1 << 20
	leastChunkBytes = 128 << 10
)

// A Shuffler takes rows from several workers. Those of one worker with equal keys stay in order.
type Shuffler struct {
	team    *workers.Team
	columns *types.Type // a tuple
	keys    []int
	layout  *hashtable.Layout
	locals  workers.Local[local]
	file    spill.File
}

// local is one worker's rows.
type local struct {
	chunks  []*chunk
	spilled int // how many of the chunks, from the first
	bytes   int // of the others
	account memory.Account

	recent        *vector.Tuple // not in a chunk yet
	buckets       []uint8       // of each of these
	recentAccount memory.Account
}

// A chunk is some rows in the order of their buckets.
type chunk struct {
	rows     *vector.Tuple // nil once they are on disk
	starts   [buckets + 1]uint32
	rowBytes int
	offsets  []int64 // in the file, of each bucket's batch
}

// New returns a shuffler, which must be closed. The keys are positions among the columns.
func New(team *workers.Team, columns []*types.Type, keys []int, tempDir spill.Dir) *Shuffler {
	keyTypes := make([]*types.Type, len(keys))
	for i, key := range keys {
		keyTypes[i] = columns[key]
	}
	s := &Shuffler{team: team, columns: types.Tuple(columns...), keys: keys, layout: hashtable.NewLayout(keyTypes), file: spill.File{Dir: tempDir}}
	s.locals = workers.NewLocal(team, func() *local {
		l := &local{account: memory.Account{Budget: team.Budget}, recentAccount: memory.Account{Budget: team.Budget}}
		l.recent = s.newRows(&l.recentAccount)
		return l
	})
	return s
}

func (s *Shuffler) newRows(account *memory.Account) *vector.Tuple {
	return vector.NewIn(account, s.columns).(*vector.Tuple)
}

// Add copies a batch. Different workers may call it at the same time.
func (s *Shuffler) Add(w *workers.Worker, batch vector.Batch) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	l, keys := s.locals.Of(w), make([]vector.Vector, len(s.keys))
	for i, key := range s.keys {
		keys[i] = batch.Columns[key]
	}
	owners := s.layout.Partitions(w.Arena, s.layout.PackKeys(w.Arena, keys, batch.Rows))
	l.buckets = append(memory.Grow(&l.recentAccount, l.buckets, batch.Rows), owners...)
	l.recent.Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
	room := s.team.Budget.Room() / int64(s.team.Size())
	if int64(vector.Size(l.recent)) < min(max(room/16, leastChunkBytes), chunkBytes) {
		return nil
	}
	// Chunks leave before memory is tight, or other operators would have to spill all the time.
	if s.seal(w, l); int64(l.bytes) > room/2 || s.team.Budget.Tight() {
		return s.spill(w, l)
	}
	return nil
}

// seal makes a chunk of a worker's recent rows.
func (s *Shuffler) seal(w *workers.Worker, l *local) {
	if l.recent.Rows == 0 {
		return
	}
	c := &chunk{rows: s.newRows(&l.account), rowBytes: vector.Size(l.recent)/l.recent.Rows + 1}
	c.rows.AppendRows(l.recent, Order(w.Arena, l.buckets, c.starts[:]))
	l.chunks, l.bytes, l.buckets = append(l.chunks, c), l.bytes+c.rows.Bytes(), l.buckets[:0]
	l.recent.Reset()
}

// Order returns the rows by bucket, and within one by number. It is given each row's bucket, and
// zeros in starts, where it puts the first place of each bucket and then the number of rows.
func Order(a *vector.Arena, owners []uint8, starts []uint32) []uint32 {
	var next [buckets]uint32
	for _, bucket := range owners {
		next[bucket]++
	}
	for bucket := range len(starts) - 1 {
		starts[bucket+1] = starts[bucket] + next[bucket]
	}
	copy(next[:], starts)
	rows := vector.Alloc[uint32](a, len(owners))
	for row, bucket := range owners {
		rows[next[bucket]] = uint32(row)
		next[bucket]++
	}
	return rows
}

// spill moves a worker's chunks to the file.
func (s *Shuffler) spill(w *workers.Worker, l *local) error {
	for _, c := range l.chunks[l.spilled:] {
		if err := s.write(w, c); err != nil {
			return err
		}
	}
	l.spilled, l.bytes = len(l.chunks), 0
	l.account.Close()
	return nil
}

func (s *Shuffler) write(w *workers.Worker, c *chunk) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	data := vector.Alloc[byte](w.Arena, c.rows.Rows*c.rowBytes+8*buckets)[:0]
	c.offsets = make([]int64, buckets+1)
	for bucket := range buckets {
		if from, to := c.span(bucket, bucket+1); from < to {
			data = spill.AppendBatch(w.Arena, data, c.rows.Batch().Slice(w.Arena, from, to))
		}
		c.offsets[bucket+1] = int64(len(data))
	}
	extent, err := s.file.Write(data)
	if err != nil {
		return err
	}
	for i := range c.offsets {
		c.offsets[i] += extent.Offset
	}
	c.rows = nil
	return w.Err()
}

// span returns the rows of the buckets from one up to another.
func (c *chunk) span(first, end int) (from, to int) { return int(c.starts[first]), int(c.starts[end]) }

// Spilled reports whether any row has gone to disk.
func (s *Shuffler) Spilled() bool { return s.file.Used() }

// Close gives back the memory and the file.
func (s *Shuffler) Close() {
	for l := range s.locals.All() {
		l.chunks = nil
		l.account.Close()
		l.recentAccount.Close()
	}
	s.file.Close()
}
