package windowing

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/window"
)

// runSpilled is run for rows on disk. Where their partitions and peers start is kept on disk too.
func (e *evaluator) runSpilled(w *workers.Worker, table *spill.Table, out workers.Sink) error {
	rows, err := table.Map(w.Err)
	if err != nil {
		return err
	}
	blocks := make([]window.Block, len(e.spec.Windows))
	for i, def := range e.spec.Windows {
		partitions, peers := e.newStarts(), e.newStarts()
		defer partitions.Close()
		defer peers.Close()
		if blocks[i].Partitions, err = findStarts(w, partitions, rows, def.PartitionBy); err != nil {
			return err
		}
		if blocks[i].Peers, err = findStarts(w, peers, rows, slices.Concat(def.PartitionBy, def.OrderBy)); err != nil {
			return err
		}
	}
	return e.emit(w, rows, blocks, out)
}

func (e *evaluator) newStarts() *spill.Table {
	return spill.NewTable(e.spec.TempDir, []*types.Type{types.UInt32})
}

// findStarts returns the first row of each run of equal keys, and then the number of rows. They lie in an empty table.
func findStarts(w *workers.Worker, table *spill.Table, rows vector.Batch, keys []int) ([]uint32, error) {
	const step = 4 * vector.BatchRows
	add := func(starts ...uint32) error {
		if err := w.Err(); err != nil || len(starts) == 0 {
			return err
		}
		return table.Append(w.Arena, vector.Batch{Columns: []vector.Vector{vector.Of(starts...)}, Rows: len(starts)})
	}
	err, mark := add(0), w.Arena.Mark()
	for from := 0; from < rows.Rows && err == nil; from += min(step, rows.Rows-from) {
		starts := vector.Select(w.Arena, window.Changes(w.Arena, pick(rows, keys), from, from+min(step, rows.Rows-from)))
		for i := range starts {
			starts[i] += uint32(from)
		}
		err = add(starts...)
		w.Arena.Rewind(mark)
	}
	if err == nil {
		err = add(uint32(rows.Rows))
	}
	if err != nil {
		return nil, err
	}
	mapped, err := table.Map(w.Err)
	if err != nil {
		return nil, err
	}
	return vector.Values[uint32](nil, mapped.Columns[0]), nil
}
