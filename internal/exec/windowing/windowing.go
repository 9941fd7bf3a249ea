// Package windowing finds the partitions of windows, and has their functions computed.
//
// A Stream takes sorted rows. A Parallel takes them in any order, and has each worker sort some partitions.
package windowing

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/window"
)

// A Spec is some windows that one order of the rows serves. Their results follow the columns, in turn.
type Spec struct {
	Columns []*types.Type
	Windows []Window
	TempDir spill.Dir
}

// A Window names columns by their positions.
type Window struct {
	PartitionBy, OrderBy []int
	Descending           bool // of the first of OrderBy
	Calls                []Call
}

// A Call is one function over a window.
type Call struct {
	Func *window.Func
	Args []int
}

// commonKeys returns the keys that all windows are partitioned by. Since the keys of each
// begin the one order, those are the shortest.
func (s *Spec) commonKeys() []int {
	keys := s.Windows[0].PartitionBy
	for _, w := range s.Windows {
		keys = keys[:min(len(keys), len(w.PartitionBy))]
	}
	return keys
}

// isRead reports whether a column orders a window or is an argument.
func (s *Spec) isRead(column int) bool {
	return slices.ContainsFunc(s.Windows, func(w Window) bool {
		return slices.Contains(w.OrderBy, column) || slices.ContainsFunc(w.Calls, func(call Call) bool { return slices.Contains(call.Args, column) })
	})
}

func (s *Spec) newRows(account *memory.Account) *vector.Tuple {
	return vector.NewIn(account, types.Tuple(s.Columns...)).(*vector.Tuple)
}

func asTuple(batch vector.Batch) *vector.Tuple {
	return &vector.Tuple{Fields: batch.Columns, Rows: batch.Rows}
}

func pick(rows vector.Batch, at []int) []vector.Vector {
	picked := make([]vector.Vector, len(at))
	for i, position := range at {
		picked[i] = rows.Columns[position]
	}
	return picked
}

// An evaluator computes all calls, for one set of whole partitions after another.
type evaluator struct {
	spec     *Spec
	runners  []*window.Runner // of all windows' calls, in turn
	accounts []*memory.Account
}

func newEvaluator(spec *Spec, team *workers.Team) *evaluator {
	e := &evaluator{spec: spec}
	for _, w := range spec.Windows {
		for _, call := range w.Calls {
			account := &memory.Account{Budget: team.Budget}
			e.runners, e.accounts = append(e.runners, call.Func.NewRunner(account, team.Err)), append(e.accounts, account)
		}
	}
	return e
}

// indexBytes is what a window may need for each row, to tell where partitions and peers start.
const indexBytes = 9

// run gives out sorted rows that are in memory, with their results. The columns that are read must be flat.
func (e *evaluator) run(w *workers.Worker, rows vector.Batch, out workers.Sink) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	w.Arena.Afford(indexBytes * len(e.spec.Windows) * rows.Rows)
	blocks := make([]window.Block, len(e.spec.Windows))
	for i, def := range e.spec.Windows {
		starts := append(window.Changes(w.Arena, pick(rows, def.PartitionBy), 0, rows.Rows), 1)
		starts[0] = 1
		blocks[i].Partitions = vector.Select(w.Arena, starts)
	}
	return e.emit(w, rows, blocks, out)
}

// emit is given a block for each window, with the starts of its partitions.
func (e *evaluator) emit(w *workers.Worker, rows vector.Batch, blocks []window.Block, out workers.Sink) error {
	runners := e.runners
	for i, def := range e.spec.Windows {
		blocks[i].OrderBy, blocks[i].Descending = pick(rows, def.OrderBy), def.Descending
		for _, call := range def.Calls {
			runners[0].Start(&blocks[i], pick(rows, call.Args))
			runners = runners[1:]
		}
	}
	mark := w.Arena.Mark()
	for from := 0; from < rows.Rows; from += vector.BatchRows {
		if err := w.Err(); err != nil {
			return err
		}
		batch := rows.Slice(w.Arena, from, min(from+vector.BatchRows, rows.Rows))
		for _, runner := range e.runners {
			results, err := runner.Next(w.Arena, batch.Rows)
			if err != nil {
				return err
			}
			batch.Columns = append(batch.Columns, results)
		}
		if err := out(w, batch); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return nil
}

func (e *evaluator) close() {
	for _, account := range e.accounts {
		account.Close()
	}
}
