package engine

import (
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/grouping"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// An aggregation is a running Aggregate.
type aggregation struct {
	*execution
	node    *plan.Aggregate
	grouper *grouping.Grouper
	keys    []int  // in the input
	args    []int  // in the input, each once
	wanted  []bool // for each of the node's columns
}

// A groupSink receives some groups, by their numbers in a borrowed set.
type groupSink func(w *Worker, groups *grouping.Groups, numbers []uint32) error

func (x *execution) aggregate(node *plan.Aggregate, want demand, out workers.Sink) error {
	var args []*expr.Column
	calls := make([]grouping.Call, len(node.Calls))
	for i, call := range node.Calls {
		for _, arg := range call.Args {
			if !slices.Contains(args, arg) {
				args = append(args, arg)
			}
		}
		calls[i] = grouping.Call{New: call.Func.New, Args: positions(args, call.Args)}
	}
	inputs := node.Input.Columns()
	g := &aggregation{execution: x, node: node, keys: positions(inputs, node.Keys), args: positions(inputs, args)}
	for _, column := range node.Columns() {
		g.wanted = append(g.wanted, want.wants(column))
	}
	g.grouper = grouping.New(x.team, typesOf(node.Keys), typesOf(args), calls, x.tempDir)
	defer g.grouper.Close()

	below := demand{columns: only(node.Keys, args)}
	if len(node.Keys) > 0 && len(node.Top.Keys) == 0 && node.Top.Limit > 0 && node.Top.Limit <= streamedKeys {
		return g.anyGroups(below, out)
	}
	if err := x.run(node.Input, below, g.add); err != nil {
		return err
	}
	if len(node.Keys) == 0 && !node.SkipEmpty {
		g.grouper.Touch(x.team.Leader())
	}
	if isFew(node.Top) && len(node.Keys) > 0 {
		return g.finishTop(out)
	}
	return g.finish(out)
}

func (g *aggregation) add(w *Worker, batch vector.Batch) error {
	return g.grouper.Add(w, pick(batch, g.keys).Columns, pick(batch, g.args))
}

func (g *aggregation) finish(out workers.Sink) error {
	return g.finishGroups(func(w *Worker, groups *grouping.Groups, numbers []uint32) error {
		batch, err := g.rows(w.Arena, groups, numbers, g.wanted)
		if err != nil {
			return err
		}
		return out(w, batch)
	})
}

// finishGroups gives out all groups, unless they are too many.
func (g *aggregation) finishGroups(out groupSink) error {
	var count atomic.Int64
	batches := inBatches(out)
	return g.grouper.Finish(func(w *Worker, groups *grouping.Groups) error {
		if limit := g.node.MaxGroups; limit > 0 && count.Add(int64(groups.Len())) > limit {
			return errs.Limit("GROUP BY makes more groups than max_rows_to_group_by, which is %d", limit)
		}
		return batches(w, groups)
	})
}

// inBatches cuts sets of groups into batches.
func inBatches(out groupSink) func(*Worker, *grouping.Groups) error {
	return func(w *Worker, groups *grouping.Groups) error {
		mark := w.Arena.Mark()
		for from := 0; from < groups.Len(); from += vector.BatchRows {
			if err := w.Stopped(); err != nil {
				return err
			}
			numbers := vector.Alloc[uint32](w.Arena, min(vector.BatchRows, groups.Len()-from))
			for i := range numbers {
				numbers[i] = uint32(from + i)
			}
			if err := out(w, groups, numbers); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
		return nil
	}
}

// rows returns the wanted columns of some groups.
func (g *aggregation) rows(a *vector.Arena, groups *grouping.Groups, numbers []uint32, wanted []bool) (batch vector.Batch, err error) {
	batch = vector.Batch{Columns: make([]vector.Vector, len(wanted)), Rows: len(numbers)}
	if keys := wanted[:len(g.keys)]; slices.Contains(keys, true) {
		copy(batch.Columns, groups.Keys(a, numbers, keys))
	}
	for i := len(g.keys); i < len(wanted) && err == nil; i++ {
		if wanted[i] {
			batch.Columns[i], err = groups.Results(a, i-len(g.keys), numbers)
		}
	}
	return batch, err
}

// finishTop computes only the first sort key for every group, and the rest for those that it leaves a chance.
func (g *aggregation) finishTop(out workers.Sink) error {
	columns := g.node.Columns()
	order := orderOf(columns, g.node.Top.Keys)
	top := sorting.NewTop(g.team, typesOf(columns), sorting.NewThreshold(order), int(g.node.Top.Limit))
	defer top.Close()
	first, all := make([]bool, len(columns)), slices.Repeat([]bool{true}, len(columns))
	first[order[0].Column] = true
	err := g.finishGroups(func(w *Worker, groups *grouping.Groups, numbers []uint32) error {
		if top.Bound() != nil {
			batch, err := g.rows(w.Arena, groups, numbers, first)
			if err != nil {
				return err
			}
			hopeful := vector.Select(w.Arena, top.Admits(w.Arena, batch.Columns[order[0].Column]))
			if numbers = vector.Gather(w.Arena, numbers, hopeful); len(numbers) == 0 {
				return nil
			}
		}
		batch, err := g.rows(w.Arena, groups, numbers, all)
		if err != nil {
			return err
		}
		return top.Add(w, batch)
	})
	if err != nil {
		return err
	}
	return top.Finish(out)
}

// anyGroups serves a LIMIT without an order: once there are enough groups, rows of others are dropped.
func (g *aggregation) anyGroups(below demand, out workers.Sink) error {
	chosen := g.newKeySet(g.node.Keys)
	defer chosen.close()
	enough := func() bool { return uint64(chosen.table.Len()) >= g.node.Top.Limit }
	err := g.run(g.node.Input, below, func(w *Worker, batch vector.Batch) error {
		keys := pick(batch, g.keys)
		_, added, err := chosen.add(w, keys, enough)
		switch {
		case err != nil:
			return err
		case added:
			return g.add(w, batch)
		}
		return pushRows(w, batch, chosen.filter(w.Arena, keys, true), g.add)
	})
	if err != nil {
		return err
	}
	return g.finish(out)
}
