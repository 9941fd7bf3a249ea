package engine

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/grouping"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// streamedKeys is how many keys the workers of a DISTINCT pass through one shared table
// before waiting for its lock costs more than holding the rest back.
const streamedKeys = 1 << 16

// distinct streams the first row of each key for as long as one table of keys serves. Once that is too
// large for the budget, or for many workers to share, rows with other keys are grouped, which can
// spill, and come at the end. If the input had an order, they are sorted back into it.
func (x *execution) distinct(node *plan.Distinct, want demand, out workers.Sink) error {
	columns, keys := typesOf(node.Columns()), positions(node.Columns(), node.Keys)
	set := x.newKeySet(node.Keys)
	defer set.close()
	var rest *heldRows
	defer func() { rest.close() }()
	full := func() bool {
		crowded := set.parallel.Load() && !want.stopsEarly && set.table.Len() > streamedKeys
		if crowded || len(keys) > 0 && int64(set.table.Bytes()) > x.budget.Room()/8 {
			rest = x.holdRows(columns, keys, !set.parallel.Load())
		}
		return rest != nil
	}
	err := x.run(node.Input, demand{stopsEarly: want.stopsEarly}, func(w *Worker, batch vector.Batch) error {
		rows, added, err := set.add(w, pick(batch, keys), full)
		switch {
		case err != nil:
			return err
		case added:
			return pushRows(w, batch, rows, out)
		}
		unseen := set.filter(w.Arena, pick(batch, keys), false)
		if node.BestEffort && rest.grouper.Spilled() {
			return pushRows(w, batch, unseen, out)
		}
		return pushRows(w, batch, unseen, rest.add)
	})
	if err != nil || rest == nil {
		return err
	}
	set.close()
	if !rest.numbered {
		return rest.finish(out)
	}
	sorter := sorting.NewSorter(x.team, rest.columns, sorting.Order{{Column: len(columns)}}, math.MaxInt, x.tempDir)
	defer sorter.Close()
	if err := rest.finish(sorter.Add); err != nil {
		return err
	}
	rest.close()
	return sorter.Finish(func(w *Worker, batch vector.Batch) error {
		return out(w, vector.Batch{Columns: batch.Columns[:len(columns)], Rows: batch.Rows})
	})
}

// heldRows keeps the first row of each key.
type heldRows struct {
	grouper      *grouping.Grouper
	columns      []*types.Type
	keys, others []int
	numbered     bool // rows get their number as a last column
	count        atomic.Uint64
}

func (x *execution) holdRows(columns []*types.Type, keys []int, numbered bool) *heldRows {
	h := &heldRows{columns: columns, keys: keys, numbered: numbered}
	if numbered {
		h.columns = append(slices.Clip(columns), types.UInt64)
	}
	var keyTypes, otherTypes []*types.Type
	for _, at := range keys {
		keyTypes = append(keyTypes, columns[at])
	}
	// One call takes all other columns, so that they come from one row.
	var calls []grouping.Call
	var args []int
	for at, t := range h.columns {
		if !slices.Contains(keys, at) {
			args, h.others, otherTypes = append(args, len(args)), append(h.others, at), append(otherTypes, t)
		}
	}
	if len(args) > 0 {
		calls = []grouping.Call{{New: grouping.FirstRows(otherTypes), Args: args}}
	}
	h.grouper = grouping.New(x.team, keyTypes, otherTypes, calls, x.tempDir)
	return h
}

func (h *heldRows) add(w *Worker, batch vector.Batch) error {
	if h.numbered {
		numbers, end := vector.Alloc[uint64](w.Arena, batch.Rows), h.count.Add(uint64(batch.Rows))
		for i := range numbers {
			numbers[i] = end - uint64(batch.Rows-i)
		}
		batch.Columns = append(slices.Clip(batch.Columns), vector.Of(numbers...))
	}
	return h.grouper.Add(w, pick(batch, h.keys).Columns, pick(batch, h.others))
}

func (h *heldRows) finish(out workers.Sink) error {
	return h.grouper.Finish(inBatches(func(w *Worker, groups *grouping.Groups, numbers []uint32) error {
		columns := make([]vector.Vector, len(h.columns))
		for i, key := range groups.Keys(w.Arena, numbers, nil) {
			columns[h.keys[i]] = key
		}
		if len(h.others) > 0 {
			others, err := groups.Results(w.Arena, 0, numbers)
			if err != nil {
				return err
			}
			for i, at := range h.others {
				columns[at] = others.(*vector.Tuple).Fields[i]
			}
		}
		return out(w, vector.Batch{Columns: columns, Rows: len(numbers)})
	}))
}

func (h *heldRows) close() {
	if h != nil && h.grouper != nil {
		h.grouper.Close()
		h.grouper = nil
	}
}
