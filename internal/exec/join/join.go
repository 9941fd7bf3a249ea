// Package join pairs the rows of two inputs. The right one, the build side, is held and indexed
// by its keys. The left one, the probe side, streams past it in all workers at once.
//
// A coder makes one word of each key, and a directory (an array, a hash table or a merger) leads from
// that to candidates. A probe narrows those, tests the residual and applies the kind of join.
// A build side that outgrows memory is partitioned on disk, as is then the probe side.
package join

import (
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// tallyBytes is how much a worker's rows may need before it adds that to the shared count.
const tallyBytes = 256 << 10

// Options says when and where a join spills.
type Options struct {
	// SpillBytes, unless 0, is the memory from which it spills although the budget has room.
	SpillBytes int64
	TempDir    spill.Dir
}

// A Join is one run of a plan.Join: Add all right rows, Build, Probe with all left rows, Finish and Close.
type Join struct {
	*spec
	stores stores
	// seen holds the keys that each worker has had lately, if only the first row of a key counts.
	seen workers.Local[seenKeys]
	// tallied holds, by worker, the size of its store that is part of rows and bytes.
	tallied     []size
	rows, bytes atomic.Int64

	table  *table // nil if the join has spilled
	pasted int

	disk        disk
	spilled     atomic.Bool
	left, right *splitter
}

// New prepares a join.
func New(node *plan.Join, team *workers.Team, options Options, out workers.Sink) (*Join, error) {
	if node.Kind == parse.FullJoin && node.Strictness != parse.AllMatches || node.Asof != nil && node.KeepsRight() {
		return nil, errs.Unsupported("a FULL join that is not ALL, or an ASOF join that is RIGHT")
	}
	j := &Join{spec: newSpec(node, team, out), stores: newStores(team), tallied: make([]size, team.Size())}
	j.seen = workers.NewLocal(team, j.newSeenKeys)
	j.disk.spec, j.disk.spillBytes, j.disk.file.Dir = j.spec, options.SpillBytes, options.TempDir
	j.left, j.right = j.disk.newSplitter(j.keys.left, 0), j.disk.newSplitter(j.keys.right, 0)
	return j, nil
}

// Add takes right rows.
func (j *Join) Add(w *workers.Worker, batch vector.Batch) error {
	batch, err := j.useful(w, batch)
	if err != nil || batch.Rows == 0 {
		return err
	}
	own := j.stores.Of(w)
	if j.spilled.Load() {
		if err := j.evict(w, own); err != nil {
			return err
		}
		return j.right.add(w, batch)
	}
	own.batches = append(own.batches, own.copy(w.Arena, j.rightTypes, batch))
	before := j.tallied[w.Index]
	if more := (size{own.size.rows - before.rows, own.size.bytes - before.bytes}); j.needs(more) >= j.disk.tallyBytes() {
		j.tallied[w.Index] = own.size
		all := size{int(j.rows.Add(int64(more.rows))), int(j.bytes.Add(int64(more.bytes)))}
		if j.node.Kind != parse.PasteJoin && j.needs(all) > j.disk.allowance(all.bytes) {
			j.spilled.Store(true)
		}
	}
	return nil
}

// useful drops right rows that can never be in the result: those with a NULL key, and if only a key's
// first row counts, those that repeat a recent key.
func (j *Join) useful(w *workers.Worker, batch vector.Batch) (vector.Batch, error) {
	a := w.Arena
	if j.keepsRight {
		return batch, nil
	}
	keys, err := j.keys.right.Run(a, batch)
	if err != nil {
		return batch, err
	}
	if j.firstOnly() && len(keys) > 0 {
		if firsts := j.seen.Of(w).firsts(a, keys, batch.Rows); firsts != nil {
			batch, keys = batch.Take(a, firsts), vector.Batch{Columns: keys}.Take(a, firsts).Columns
		}
	}
	if nulls := newKeyBatch(a, vector.Batch{Columns: keys, Rows: batch.Rows}, j.keys.nullSafe).unmatchable; nulls != nil {
		present := vector.Alloc[uint8](a, batch.Rows)
		simd.Not(present, nulls)
		batch = batch.Filter(a, present)
	}
	return batch, nil
}

// evict moves a store's rows to the disk.
func (j *Join) evict(w *workers.Worker, s *store) error {
	if len(s.batches) == 0 {
		return nil
	}
	defer s.close()
	for _, batch := range s.batches {
		if err := j.right.add(w, batch); err != nil {
			return err
		}
	}
	return nil
}

// Build indexes the right rows.
func (j *Join) Build() (err error) {
	var batches []vector.Batch
	sources := 0
	for s := range j.stores.All() {
		if j.spilled.Load() {
			if err := j.evict(j.team.Leader(), s); err != nil {
				return err
			}
		}
		batches, sources = append(batches, s.batches...), sources+min(len(s.batches), 1)
	}
	if j.spilled.Load() {
		return j.right.flush()
	}
	if sources > 1 && len(j.node.Keys) > 0 {
		// Workers took their batches in no particular order. This restores that of a sorted table.
		key := slices.Index(j.node.Right.Columns(), j.node.Keys[0].Right)
		slices.SortStableFunc(batches, func(x, y vector.Batch) int {
			return vector.Compare(x.Columns[key], 0, y.Columns[key], 0, vector.NullsHigh)
		})
	}
	j.table, err = j.newTable(batches, j.stores)
	return err
}

// Empty reports, after Build, whether the result is known to have no rows.
func (j *Join) Empty() bool { return j.table != nil && j.table.missing == 0 && !j.keepsLeft }

// Values returns, after Build, a column of all right rows that can match, or nil if they are on disk.
func (j *Join) Values(column *expr.Column) vector.Vector {
	if j.table == nil {
		return nil
	}
	return j.table.columns[slices.Index(j.node.Right.Columns(), column)].Slice(nil, 0, int(j.table.missing))
}

// Probe joins left rows.
func (j *Join) Probe(w *workers.Worker, batch vector.Batch) error {
	switch {
	case j.table == nil:
		return j.left.add(w, batch)
	case j.node.Kind == parse.PasteJoin:
		return j.paste(w, batch)
	}
	return probe{table: j.table, worker: w, batch: batch}.run()
}

// paste puts left rows, which come from one worker, beside the right rows of the same number.
func (j *Join) paste(w *workers.Worker, batch vector.Batch) error {
	left := vector.Sequence(w.Arena, min(batch.Rows, int(j.table.missing)-j.pasted))
	right := vector.Alloc[uint32](w.Arena, len(left))
	for i := range right {
		right[i] = uint32(j.pasted + i)
	}
	j.pasted += len(left)
	return j.table.give(w, batch, pairs{left, right})
}

// Finish gives the rest of the result: the right rows without a match, or all of it if the join has spilled.
func (j *Join) Finish() error {
	if j.table != nil {
		return j.table.finish()
	}
	if err := j.left.flush(); err != nil {
		return err
	}
	return j.disk.joinAll(j.left, j.right)
}

// Close gives back the join's memory and its file.
func (j *Join) Close() {
	j.stores.close()
	for seen := range j.seen.All() {
		seen.account.Close()
	}
	j.left.close()
	j.right.close()
	j.disk.file.Close()
	if j.table != nil {
		j.table.close()
	}
}
