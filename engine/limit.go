package engine

import (
	"math"
	"sort"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// endOf returns offset+count, or the largest number if that is more.
func endOf(offset, count uint64) uint64 { return offset + min(count, math.MaxUint64-offset) }

func (x *execution) limit(node *plan.Limit, out workers.Sink) error {
	if node.Count == 0 {
		return nil
	}
	columns := node.Columns()
	end, enough, ties := endOf(node.Offset, node.Count), new(workers.Enough), orderOf(columns, node.Ties)
	var seen atomic.Uint64
	var last []vector.Vector // the last row within the limit; input with ties comes from one worker
	return enough.Filter(x.run(node.Input, demand{stopsEarly: node.Count != plan.NoLimit}, func(w *Worker, batch vector.Batch) error {
		rows := uint64(batch.Rows)
		before := seen.Add(rows) - rows
		from, to := int(min(node.Offset-min(before, node.Offset), rows)), int(min(end-min(before, end), rows))
		done := before+rows >= end
		if done && len(ties) > 0 {
			if last == nil {
				last = make([]vector.Vector, len(columns))
				for _, key := range ties {
					last[key.Column] = vector.Clone(columns[key.Column].Type(), batch.Columns[key.Column].Slice(w.Arena, to-1, to))
				}
			}
			to += sort.Search(batch.Rows-to, func(i int) bool { return ties.Compare(batch.Columns, to+i, last, 0) != 0 })
			done = to < batch.Rows
		}
		if to-from < batch.Rows {
			batch = batch.Slice(w.Arena, from, to)
		}
		if batch.Rows > 0 {
			if err := out(w, batch); err != nil {
				return err
			}
		}
		if done {
			return enough
		}
		return nil
	}))
}

// limitBy shares one tally among the workers.
func (x *execution) limitBy(node *plan.LimitBy, want demand, out workers.Sink) error {
	keys, end, seen := positions(node.Columns(), node.Keys), endOf(node.Offset, node.Count), x.newTally(node.Keys)
	defer seen.close()
	below := demand{stopsEarly: want.stopsEarly}
	if _, sorted := node.Input.(*plan.Sort); sorted {
		below.limitBy = node
	}
	return x.run(node.Input, below, func(w *Worker, batch vector.Batch) error {
		earlier, err := seen.add(w, pick(batch, keys))
		if err != nil {
			return err
		}
		rows := vector.Alloc[uint32](w.Arena, batch.Rows)[:0]
		for row, count := range earlier {
			if node.Offset <= count && count < end {
				rows = append(rows, uint32(row))
			}
		}
		return pushRows(w, batch, rows, out)
	})
}
