package join

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

const (
	notFound = hashtable.NotFound
	// From shardedRows on, the index is built in parallel, a shard each. Below it one table
	// is quicker, since a probe then need not sort its rows by shard.
	shardedRows = 1 << 18
	shards      = 16
)

// A keyIndex finds the right rows that have a key.
type keyIndex struct {
	layout *hashtable.Layout
	shards []shard
	sieve  sieve // nil unless it pays
}

// A shard holds some of the keys. Key n has the rows from starts[n] up to starts[n+1].
type shard struct {
	table        *hashtable.Table
	starts, rows []uint32
	account      memory.Account
}

// keysOf returns a side's keys, and the rows that can match, which is nil for all.
func (j *Join) keysOf(a *vector.Arena, batch vector.Batch, isLeft bool) (keys vector.Batch, live []uint32) {
	var nulls []uint8
	value := func(key plan.JoinKey) vector.Vector {
		column := batch.Columns[j.position(key, isLeft)]
		if key.NullSafe {
			return column
		}
		column, more := vector.SplitNulls(a, column)
		if more != nil {
			if nulls == nil {
				nulls = vector.Zeros[uint8](a, batch.Rows)
			}
			simd.Or(nulls, nulls, more)
		}
		return column
	}
	keys.Rows = batch.Rows
	for _, key := range j.node.Keys {
		keys.Columns = append(keys.Columns, value(key))
	}
	if len(keys.Columns) == 0 { // every row matches every other
		keys.Columns = []vector.Vector{vector.Repeat(vector.Of[uint8](0), batch.Rows)}
	}
	if j.node.Asof != nil {
		value(j.node.Asof.JoinKey)
	}
	if nulls == nil || simd.Count(nulls) == 0 {
		return keys, nil
	}
	simd.Not(nulls, nulls)
	live = append([]uint32{}, vector.Select(a, nulls)...)
	return keys.Take(a, live), live
}

func (j *Join) position(key plan.JoinKey, isLeft bool) int {
	if isLeft {
		return slices.Index(j.left, key.Left)
	}
	return slices.Index(j.right, key.Right)
}

func (j *Join) keyTypes() (list []*types.Type) {
	for _, key := range j.node.Keys {
		if t := key.Right.Type().Plain(); key.NullSafe {
			list = append(list, t)
		} else {
			list = append(list, t.Bare())
		}
	}
	if list == nil {
		return []*types.Type{types.UInt8}
	}
	return list
}

func (j *Join) buildIndex() (*keyIndex, error) {
	a := j.team.Leader().Arena
	defer a.Rewind(a.Mark())
	x := &keyIndex{layout: hashtable.NewLayout(j.keyTypes()), shards: make([]shard, 1)}
	if j.rows.Rows >= shardedRows && j.team.Size() > 1 && len(j.node.Keys) > 0 {
		x.shards = make([]shard, shards)
	}
	keys, live := j.keysOf(a, j.rows.Batch, false)
	packed := x.layout.PackKeys(a, keys.Columns, keys.Rows)
	if x.layout.Variable() && packed.Rows >= sievedRows {
		x.sieve = newSieve(packed.Words)
	}
	members := x.split(a, packed, vector.Sequence(a, packed.Rows))
	return x, j.team.Each(j.team.Size(), len(x.shards), func(w *workers.Worker, i int) error {
		s := &x.shards[i]
		s.table, s.account.Budget = x.layout.NewTable(), j.team.Budget
		numbers := vector.Alloc[uint32](w.Arena, len(members[i]))
		for from, mark := 0, w.Arena.Mark(); from < len(numbers); from += batchRows {
			to := min(from+batchRows, len(numbers))
			s.table.InsertPacked(packed.Take(w.Arena, members[i][from:to]), numbers[from:to])
			w.Arena.Rewind(mark)
			if err := cmp.Or(w.Err(), s.account.Resize(s.table.Bytes()+12*len(numbers))); err != nil {
				return err
			}
		}
		rows := members[i]
		if live != nil {
			rows = vector.Gather(w.Arena, live, rows)
		}
		s.group(numbers, rows)
		return j.sortForAsof(w, s)
	})
}

// split deals some rows to their shards.
func (x *keyIndex) split(a *vector.Arena, keys hashtable.Packed, rows []uint32) [][]uint32 {
	if len(x.shards) == 1 {
		return [][]uint32{rows}
	}
	partitions := x.layout.Partitions(a, keys)
	var counts [shards]int
	for _, row := range rows {
		counts[partitions[row]%shards]++
	}
	members := make([][]uint32, shards)
	for i := range members {
		members[i] = vector.Alloc[uint32](a, counts[i])[:0]
	}
	for _, row := range rows {
		shard := partitions[row] % shards
		members[shard] = append(members[shard], row)
	}
	return members
}

// group puts the rows of each key together, in their own order.
func (s *shard) group(numbers, rows []uint32) {
	s.starts, s.rows = make([]uint32, s.table.Len()+2), make([]uint32, len(rows))
	for _, number := range numbers {
		s.starts[number+2]++
	}
	for i := 2; i < len(s.starts); i++ {
		s.starts[i] += s.starts[i-1]
	}
	for i, number := range numbers { // moves each start to the place before it
		s.rows[s.starts[number+1]] = rows[i]
		s.starts[number+1]++
	}
}

// matches says, for each left row, which key of which shard it has.
type matches struct {
	index   *keyIndex
	numbers []uint32
	shards  []uint8
}

func (m matches) of(row int) []uint32 {
	number := m.numbers[row]
	if number == notFound {
		return nil
	}
	s := &m.index.shards[m.shards[row]]
	return s.rows[s.starts[number]:s.starts[number+1]]
}

func (j *Join) find(a *vector.Arena, batch vector.Batch) matches {
	x := j.index
	keys, live := j.keysOf(a, batch, true)
	found := matches{x, vector.Fill[uint32](a, notFound, keys.Rows), vector.Zeros[uint8](a, keys.Rows)}
	if _, coded := keys.Columns[0].(*vector.Dict); len(x.shards) == 1 && (x.sieve == nil || coded) {
		x.shards[0].table.Find(a, keys.Columns, keys.Rows, found.numbers)
	} else {
		packed := x.layout.PackKeys(a, keys.Columns, keys.Rows)
		for i, rows := range x.split(a, packed, x.sieve.rows(a, packed)) {
			numbers := vector.Alloc[uint32](a, len(rows))
			x.shards[i].table.FindPacked(packed.Take(a, rows), numbers)
			for k, row := range rows {
				found.numbers[row], found.shards[row] = numbers[k], uint8(i)
			}
		}
	}
	if live == nil {
		return found
	}
	all := matches{x, vector.Fill[uint32](a, notFound, batch.Rows), vector.Zeros[uint8](a, batch.Rows)}
	for i, row := range live {
		all.numbers[row], all.shards[row] = found.numbers[i], found.shards[i]
	}
	return all
}

func (x *keyIndex) close() {
	for i := range x.shards {
		x.shards[i].account.Close()
	}
	x.shards = nil
}
