package windowing

import (
	"math"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/window"
)

const (
	// leastSpill is the least that is worth moving out of memory.
	leastSpill = 256 << 10
	// mostRows bounds a partition.
	mostRows = math.MaxInt32
)

// A Stream holds sorted rows until their partition has ended, on disk if it outgrows memory, and then
// gives them out with their results and in the same order.
type Stream struct {
	*evaluator
	out      workers.Sink
	mappable bool

	mu          sync.Mutex    // rows that need no sorting may come from several workers
	spilled     *spill.Table  // nil, or the first rows of the partition that has not ended
	held, spare *vector.Tuple // the rest of it, which is at least a row
	account     memory.Account
}

// NewStream returns a stream, which must be closed.
func NewStream(team *workers.Team, spec *Spec, out workers.Sink) *Stream {
	s := &Stream{evaluator: newEvaluator(spec, team), out: out, mappable: spill.Mappable(spec.Columns), account: memory.Account{Budget: team.Budget}}
	s.held, s.spare = spec.newRows(&s.account), spec.newRows(&s.account)
	return s
}

// Add takes the next rows.
func (s *Stream) Add(w *workers.Worker, batch vector.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.held.Rows
	if rows := before + batch.Rows; rows >= mostRows || s.spilled != nil && s.spilled.Len() >= mostRows-rows {
		return errs.Limit("a window's partition has more than %d rows", mostRows)
	}
	s.held.Append(asTuple(batch))
	starts := vector.Select(w.Arena, window.Changes(w.Arena, pick(s.held.Batch(), s.spec.commonKeys()), before, s.held.Rows))
	if len(starts) == 0 {
		return s.relieve(w)
	}
	first, last := before+int(starts[0]), before+int(starts[len(starts)-1])
	if err := s.give(w, first, last); err != nil {
		return err
	}
	s.keep(w, last)
	return nil
}

// Finish follows the last Add.
func (s *Stream) Finish(w *workers.Worker) error { return s.give(w, s.held.Rows, s.held.Rows) }

// give gives out the held rows up to last. The oldest partition ends at first.
func (s *Stream) give(w *workers.Worker, first, last int) error {
	from := 0
	if s.spilled != nil {
		if err := s.moveToDisk(w, first); err != nil {
			return err
		}
		if err := s.runSpilled(w, s.spilled, s.out); err != nil {
			return err
		}
		s.spilled.Close()
		s.spilled, from = nil, first
	}
	if from == last {
		return nil
	}
	return s.run(w, s.held.Batch().Slice(w.Arena, from, last), s.out)
}

// keep drops the held rows before the given one.
func (s *Stream) keep(w *workers.Worker, from int) {
	s.spare.Reset()
	s.spare.Append(s.held.Slice(w.Arena, from, s.held.Rows))
	s.held, s.spare = s.spare, s.held
}

// relieve spills the held rows if growing further might not fit. The last stays, to be compared with the next.
func (s *Stream) relieve(w *workers.Worker) error {
	size := vector.Size(s.held) + indexBytes*len(s.spec.Windows)*s.held.Rows
	if !s.mappable || size < leastSpill || s.spilled == nil && int64(size) < w.Budget.Room()/4 {
		return nil
	}
	if s.spilled == nil {
		s.spilled = spill.NewTable(s.spec.TempDir, s.spec.Columns)
	}
	if err := s.moveToDisk(w, s.held.Rows-1); err != nil {
		return err
	}
	if s.keep(w, s.held.Rows-1); size > 8*leastSpill {
		s.spare.Free()
		s.spare = s.spec.newRows(&s.account)
	}
	return nil
}

// moveToDisk copies the held rows up to the given one.
func (s *Stream) moveToDisk(w *workers.Worker, end int) error {
	mark := w.Arena.Mark()
	step := 4*leastSpill/(vector.Size(s.held)/s.held.Rows+1) + 1
	for from := 0; from < end; from += step {
		if err := s.spilled.Append(w.Arena, s.held.Batch().Slice(w.Arena, from, min(from+step, end))); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return w.Err()
}

// Close gives back the memory and the file.
func (s *Stream) Close() {
	s.close()
	s.spilled.Close()
	s.account.Close()
}
