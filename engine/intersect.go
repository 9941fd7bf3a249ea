package engine

import (
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/grouping"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// intersect counts the rows of the right side, and streams those of the left past the counts. Once these
// outgrow their part of the budget, the rest of the right is grouped, which can spill, together
// with the rows of the left that find no partner. Those then come at the end.
func (x *execution) intersect(node *plan.Intersect, want demand, out workers.Sink) error {
	right := x.newTally(node.Right.Columns())
	defer right.close()
	rest, err := x.newSides(typesOf(node.Columns()))
	if err != nil {
		return err
	}
	defer rest.Close()
	var full atomic.Bool
	err = x.run(node.Right, demand{}, func(w *Worker, batch vector.Batch) error {
		if full.Load() {
			return rest.addRight(w, batch)
		}
		_, err := right.add(w, batch)
		if right.bytes.Load() > x.budget.Room()/5 {
			full.Store(true)
		}
		return err
	})
	if err != nil {
		return err
	}
	err = x.run(node.Left, demand{stopsEarly: want.stopsEarly}, func(w *Worker, batch vector.Batch) error {
		mask, err := right.take(w, batch)
		if err == nil && !node.Except {
			err = pushRows(w, batch, vector.Select(w.Arena, mask), out)
		}
		switch simd.Not(mask, mask); {
		case err != nil:
			return err
		case full.Load():
			return pushRows(w, batch, vector.Select(w.Arena, mask), rest.addLeft)
		case node.Except:
			return pushRows(w, batch, vector.Select(w.Arena, mask), out)
		}
		return nil
	})
	if err != nil {
		return err
	}
	right.close()
	return rest.finish(node.Except, out)
}

// sides counts how often each row is on the left, and how often on both sides together.
type sides struct{ *grouping.Grouper }

func (x *execution) newSides(columns []*types.Type) (sides, error) {
	isLeft := []*types.Type{types.UInt8}
	left, err := registry.Resolve(x.env, "sum", nil, isLeft)
	if err != nil {
		return sides{}, err
	}
	both, err := registry.Resolve(x.env, "count", nil, nil)
	if err != nil {
		return sides{}, err
	}
	return sides{grouping.New(x.team, columns, isLeft, []grouping.Call{{New: left.New, Args: []int{0}}, {New: both.New}}, x.tempDir)}, nil
}

func (s sides) addLeft(w *Worker, batch vector.Batch) error  { return s.add(w, batch, 1) }
func (s sides) addRight(w *Worker, batch vector.Batch) error { return s.add(w, batch, 0) }

func (s sides) add(w *Worker, batch vector.Batch, isLeft uint8) error {
	flags := vector.Of(vector.Fill(w.Arena, isLeft, batch.Rows)...)
	return s.Add(w, batch.Columns, vector.Batch{Columns: []vector.Vector{flags}, Rows: batch.Rows})
}

// finish gives out the rows of the left that have a partner, or for except those that have none.
func (s sides) finish(except bool, out workers.Sink) error {
	return s.Finish(inBatches(func(w *Worker, groups *grouping.Groups, numbers []uint32) error {
		left, err := groups.Results(w.Arena, 0, numbers)
		if err != nil {
			return err
		}
		both, err := groups.Results(w.Arena, 1, numbers)
		if err != nil {
			return err
		}
		copies, totals := vector.Alloc[uint64](w.Arena, len(numbers)), vector.Values[uint64](w.Arena, both)
		for i, count := range vector.Values[uint64](w.Arena, left) {
			if copies[i] = min(count, totals[i]-count); except {
				copies[i] = count - copies[i]
			}
		}
		return pushCopies(w, vector.Batch{Columns: groups.Keys(w.Arena, numbers, nil), Rows: len(numbers)}, copies, out)
	}))
}

// pushCopies gives out each row of a batch a number of times.
func pushCopies(w *Worker, batch vector.Batch, copies []uint64, out workers.Sink) error {
	rows := vector.Alloc[uint32](w.Arena, vector.BatchRows)[:0]
	flush := func() error {
		defer w.Arena.Rewind(w.Arena.Mark())
		if err := w.Err(); err != nil || len(rows) == 0 {
			return err
		}
		return out(w, batch.Take(w.Arena, rows))
	}
	for row, count := range copies {
		for range count {
			if rows = append(rows, uint32(row)); len(rows) == vector.BatchRows {
				if err := flush(); err != nil {
					return err
				}
				rows = rows[:0]
			}
		}
	}
	return flush()
}
