package engine

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func (x *execution) values(node *plan.Values, out sink) error {
	w := x.team.Leader()
	mark := w.Arena.Mark()
	for _, batch := range node.Batches {
		for from := 0; from < batch.Rows; from += batchRows {
			if err := w.Stopped(); err != nil {
				return err
			}
			piece := batch
			if batch.Rows > batchRows {
				piece = batch.Slice(w.Arena, from, min(from+batchRows, batch.Rows))
			}
			if err := out(w, piece); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
	}
	return nil
}

func (x *execution) numbers(node *plan.Numbers, out sink) error {
	w := x.team.Leader()
	mark, next, step := w.Arena.Mark(), node.Start, node.Step
	if node.Count <= math.MaxInt64/2 { // more stands for no end
		x.Progress.Expect(int64(node.Count))
	}
	for left := node.Count; left > 0; left -= min(left, batchRows) {
		if err := w.Stopped(); err != nil {
			return err
		}
		values := vector.Alloc[uint64](w.Arena, int(min(left, batchRows)))
		for i := range values {
			values[i], next = next, next+step
		}
		if err := out(w, vector.Batch{Columns: []vector.Vector{vector.Of(values...)}, Rows: len(values)}); err != nil {
			return err
		}
		x.Progress.Advance(int64(len(values)), 0)
		w.Arena.Rewind(mark)
	}
	return nil
}
