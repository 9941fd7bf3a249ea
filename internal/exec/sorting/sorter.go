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
	// Batches are given out in about these sizes.
	batchRows  = 8192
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
	spilled, sorted []*run
	unsorted        *vector.Tuple
	sortedBytes     int
	account         memory.Account
}

// NewSorter returns a sorter of which only the first limit rows are wanted. It spills into tempDir.
func NewSorter(team *workers.Team, columns []*types.Type, order Order, limit int, tempDir spill.Dir) *Sorter {
	return &Sorter{team, columns, order, limit, workers.NewLocal(team, func() *runs {
		return &runs{unsorted: newRows(columns), account: memory.Account{Budget: team.Budget}}
	}), spill.File{Dir: tempDir}}
}

// Add takes in a batch. Different workers may call it at the same time.
func (s *Sorter) Add(w *workers.Worker, batch vector.Batch) error {
	r := s.locals.Of(w)
	r.unsorted.Append(asTuple(batch))
	if err := r.charge(); err != nil {
		return err
	}
	// Sorting a run takes as much memory again, and some words for each row.
	size := sizeOf(r.unsorted)
	affordable := max(s.team.Budget.Room()/int64(8*s.team.Size()), leastSpill/4)
	if r.unsorted.Rows >= runRows || size >= runBytes || int64(size+24*r.unsorted.Rows) >= affordable {
		if err := s.seal(w, r); err != nil {
			return err
		}
	}
	// Runs are on the Go heap, which may grow to twice what is alive, so they leave before memory is tight.
	large := int64(r.sortedBytes*s.team.Size()) > s.team.Budget.Room()/3
	if r.sortedBytes >= leastSpill && (large || s.team.Budget.Tight()) {
		return s.spill(w, r)
	}
	return nil
}

func (r *runs) charge() error { return r.account.Resize(r.sortedBytes + r.unsorted.Bytes()) }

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
	sorted := newRows(s.columns)
	sorted.AppendRows(r.unsorted, rows)
	r.unsorted.Reset()
	r.sorted = append(r.sorted, &run{rows: sorted, rowBytes: sizeOf(sorted)/sorted.Rows + 1})
	r.sortedBytes += sorted.Bytes()
	return r.charge()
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
	return r.charge()
}

func (s *Sorter) mergeToDisk(w *workers.Worker, inputs []*run) (*run, error) {
	merged := &run{rows: newRows(s.columns)}
	var data []byte
	err := s.merge(w, 1, inputs, func(w *workers.Worker, batch vector.Batch) error {
		rowBytes := sizeOf(asTuple(batch))/batch.Rows + 1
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
		if r.unsorted.Rows > batchRows || spilled {
			helpers++
		}
	}
	err := s.team.Each(helpers, len(locals), func(w *workers.Worker, i int) error {
		r := locals[i]
		if err := s.seal(w, r); err != nil {
			return err
		}
		if r.unsorted = newRows(s.columns); spilled {
			return s.spill(w, r)
		}
		return r.charge()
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
	width := int(min(max(s.team.Budget.Room()/(32*blockBytes), 4), 512))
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
		r.account.Close()
	}
	s.file.Close()
}

// sizeOf returns the bytes that a flat vector's rows take, without spare capacity.
func sizeOf(v vector.Vector) (size int) {
	switch v := v.(type) {
	case vector.Raw:
		return v.Len() * v.Width()
	case *vector.Strings:
		return 8*v.Len() + len(v.Data)
	case *vector.Nullable:
		return v.Len() + sizeOf(v.Values)
	case *vector.Array:
		return 8*v.Len() + sizeOf(v.Elems)
	case *vector.Tuple:
		for _, field := range v.Fields {
			size += sizeOf(field)
		}
	case *vector.Variant:
		for _, member := range v.Members {
			size += sizeOf(member) / max(member.Len(), 1)
		}
		return (6 + size/max(len(v.Members), 1)) * v.Len()
	}
	return size
}

// emitSlices gives out flat rows in batches of the usual size.
func emitSlices(w *workers.Worker, rows vector.Batch, emit func(*workers.Worker, vector.Batch) error) error {
	mark := w.Arena.Mark()
	step := min(batchRows, batchBytes/(sizeOf(asTuple(rows))/max(rows.Rows, 1)+1)+1)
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
