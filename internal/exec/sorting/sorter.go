package sorting

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

const (
	// A run is sorted when it reaches either size. Larger ones miss the cache while they are
	// reordered; smaller ones give the merge more to do.
	runRows  = 1 << 17
	runBytes = 8 << 20
	// leastSpill is the least that is worth moving out of memory.
	leastSpill = 256 << 10
	// blockBytes is about how much of a spilled run is read at a time.
	blockBytes = 64 << 10
	// batchBytes bounds a batch of wide rows.
	batchBytes = 1 << 20
)

// A Sorter sorts any number of rows. Workers sort runs as the rows arrive, and merge their
// runs onto disk when memory is short. At the end all runs are merged.
type Sorter struct {
	team    *workers.Team
	columns []*types.Type
	order   Order
	limit   int
	locals  workers.Local[runs]
	file    spill.File
}

// runs is one worker's rows, oldest first.
type runs struct {
	spilled, sorted                []*run
	unsorted                       *vector.Tuple
	sortedBytes                    int
	unsortedAccount, sortedAccount memory.Account
}

// NewSorter returns a sorter of which only the first limit rows are wanted. It spills into tempDir.
func NewSorter(team *workers.Team, columns []*types.Type, order Order, limit int, tempDir spill.Dir) *Sorter {
	return &Sorter{team, columns, order, limit, workers.NewLocal(team, func() *runs {
		r := &runs{unsortedAccount: memory.Account{Budget: team.Budget}, sortedAccount: memory.Account{Budget: team.Budget}}
		r.unsorted = newRows(&r.unsortedAccount, columns)
		return r
	}), spill.File{Dir: tempDir}}
}

// Add takes in a batch. Different workers may call it at the same time.
func (s *Sorter) Add(w *workers.Worker, batch vector.Batch) error {
	r := s.locals.Of(w)
	r.unsorted.Append(asTuple(batch))
	// Sorting a run takes as much memory again, and some words for each row.
	size := vector.Size(r.unsorted)
	affordable := max(s.team.Budget.Room()/int64(8*s.team.Size()), leastSpill/4)
	if r.unsorted.Rows >= runRows || size >= runBytes || int64(size+24*r.unsorted.Rows) >= affordable {
		if err := s.seal(w, r); err != nil {
			return err
		}
	}
	// Runs leave before memory is tight, or other operators would have to spill all the time.
	large := int64(r.sortedBytes*s.team.Size()) > s.team.Budget.Room()/3
	if r.sortedBytes >= leastSpill && (large || s.team.Budget.Tight()) {
		return s.spill(w, r)
	}
	return nil
}

// seal makes a run of a worker's unsorted rows.
func (s *Sorter) seal(w *workers.Worker, r *runs) error {
	if r.unsorted.Rows == 0 {
		return nil
	}
	defer w.Arena.Rewind(w.Arena.Mark())
	rows, err := s.order.Permutation(w, r.unsorted.Batch(), s.limit)
	if err != nil {
		return err
	}
	sorted := newRows(&r.sortedAccount, s.columns)
	sorted.AppendRows(r.unsorted, rows)
	r.unsorted.Reset()
	r.sorted = append(r.sorted, &run{rows: sorted, rowBytes: vector.Size(sorted)/sorted.Rows + 1})
	r.sortedBytes += sorted.Bytes()
	return nil
}

// spill merges a worker's sorted runs into one on disk.
func (s *Sorter) spill(w *workers.Worker, r *runs) error {
	if len(r.sorted) == 0 {
		return nil
	}
	merged, err := s.mergeToDisk(w, r.sorted)
	if err != nil {
		return err
	}
	r.spilled, r.sorted, r.sortedBytes = append(r.spilled, merged), nil, 0
	r.sortedAccount.Close()
	return nil
}

func (s *Sorter) mergeToDisk(w *workers.Worker, inputs []*run) (*run, error) {
	merged := &run{rows: newRows(nil, s.columns)}
	var data []byte
	err := s.merge(w, 1, inputs, func(w *workers.Worker, batch vector.Batch) error {
		rowBytes := batch.Size()/batch.Rows + 1
		merged.rowBytes = max(merged.rowBytes, rowBytes)
		for from, step := 0, blockBytes/rowBytes+1; from < batch.Rows; from += step {
			data = spill.AppendBatch(w.Arena, data[:0], batch.Slice(w.Arena, from, min(from+step, batch.Rows)))
			block, err := s.file.Write(data)
			if err != nil {
				return err
			}
			merged.blocks = append(merged.blocks, block)
		}
		return nil
	})
	return merged, err
}

// Finish gives the rows to emit, in order and in the leader.
func (s *Sorter) Finish(emit func(*workers.Worker, vector.Batch) error) error {
	locals, spilled, helpers := slices.Collect(s.locals.All()), s.file.Used(), 1
	for _, r := range locals {
		if r.unsorted.Rows > vector.BatchRows || spilled {
			helpers++
		}
	}
	err := s.team.Each(helpers, len(locals), func(w *workers.Worker, i int) error {
		r := locals[i]
		if err := s.seal(w, r); err != nil {
			return err
		}
		r.unsorted = nil
		if r.unsortedAccount.Close(); spilled {
			return s.spill(w, r)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var all []*run
	for _, r := range locals {
		all = append(append(all, r.spilled...), r.sorted...)
	}
	if spilled {
		if all, err = s.reduce(all); err != nil {
			return err
		}
	}
	return s.merge(s.team.Leader(), s.team.Size(), all, emit)
}

// reduce merges spilled runs until the budget has room for some blocks of each that is left.
func (s *Sorter) reduce(all []*run) ([]*run, error) {
	each := 32 * blockBytes
	for _, r := range all {
		each = max(each, 8*r.rowBytes)
	}
	width := int(min(max(s.team.Budget.Room()/int64(each), 4), 512))
	for len(all) > width {
		var fewer []*run
		for some := range slices.Chunk(all, width) {
			merged, err := s.mergeToDisk(s.team.Leader(), some)
			if err != nil {
				return nil, err
			}
			fewer = append(fewer, merged)
		}
		all = fewer
	}
	return all, nil
}

// Close releases the sorter's memory and file.
func (s *Sorter) Close() {
	for r := range s.locals.All() {
		r.unsortedAccount.Close()
		r.sortedAccount.Close()
	}
	s.file.Close()
}

// emitSlices gives out flat rows in batches of the usual size.
func emitSlices(w *workers.Worker, rows vector.Batch, emit func(*workers.Worker, vector.Batch) error) error {
	mark := w.Arena.Mark()
	step := min(vector.BatchRows, batchBytes/(rows.Size()/max(rows.Rows, 1)+1)+1)
	for from := 0; from < rows.Rows; from += step {
		if err := w.Err(); err != nil {
			return err
		}
		if err := emit(w, rows.Slice(w.Arena, from, min(from+step, rows.Rows))); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return nil
}
