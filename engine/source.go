package engine

import (
	"cmp"
	"math"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func (x *execution) values(node *plan.Values, out workers.Sink) error {
	w := x.team.Leader()
	mark := w.Arena.Mark()
	for _, batch := range node.Batches {
		for from := 0; from < batch.Rows; from += vector.BatchRows {
			if err := w.Stopped(); err != nil {
				return err
			}
			piece := batch
			if batch.Rows > vector.BatchRows {
				piece = batch.Slice(w.Arena, from, min(from+vector.BatchRows, batch.Rows))
			}
			if err := out(w, piece); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
	}
	return nil
}

func (x *execution) readStream(node *plan.Stream, out workers.Sink) error {
	return node.Read(x.team.Leader().Arena, node.Output, func(batch vector.Batch) error {
		x.Record(func(figures *stats.Stats) { figures.RowsRead += int64(batch.Rows) })
		return x.values(&plan.Values{Batches: []vector.Batch{batch}}, out)
	})
}

func (x *execution) numbers(node *plan.Numbers, out workers.Sink) error {
	conditions, err := x.filled(node.Conditions...)
	if err != nil {
		return err
	}
	for from, to := range index.Numbers(node, conditions, x.team.Err) {
		if err := x.count(node.Start+from*node.Step, to-from, node.Step, out); err != nil {
			return err
		}
	}
	return x.team.Err()
}

// count gives some numbers from next on.
func (x *execution) count(next, count, step uint64, out workers.Sink) error {
	w := x.team.Leader()
	mark := w.Arena.Mark()
	if count <= math.MaxInt64/2 { // more stands for no end
		x.Progress.Expect(int64(count))
	}
	for left := count; left > 0 && !x.quota.Stops(int(count-left)); left -= min(left, vector.BatchRows) {
		values := vector.Alloc[uint64](w.Arena, int(min(left, vector.BatchRows)))
		if err := cmp.Or(w.Stopped(), x.quota.Charge(len(values), 8*len(values))); err != nil {
			return err
		}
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
