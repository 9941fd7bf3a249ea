package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// An execution is one run of one plan.
type execution struct {
	*Query
	team         *workers.Team
	cancel       context.CancelFunc
	closed       atomic.Bool // it was cancelled by Engine.Close
	holding      holding
	keyFilters   keyFilters
	dependencies dependencies
	work         map[plan.Node]*stats.Work // nil unless the plan is being analyzed
	prunedAhead  map[*plan.Scan]*selection // before the plan ran
	// orderedWindows must give their rows in order, for other windows above them.
	orderedWindows map[*plan.Window]bool
}

// A demand is what the consumer of a node tells it beforehand. A node may ignore all of it.
// The zero value asks for everything.
type demand struct {
	// columns, unless nil, is the only columns that will be looked at. The others may be nil.
	columns []*expr.Column
	// stopsEarly says that a Limit may stop the node, so rows should not be held back.
	stopsEarly bool
	// threshold, unless nil, says by the values of sortedBy which rows a top-N sort can still use.
	threshold *sorting.Threshold
	sortedBy  *expr.Column
	// kept is the columns that reach the reader of a long result as they are.
	kept []*expr.Column
	// limitBy, unless nil, is the only reader of a sort's rows.
	limitBy *plan.LimitBy
}

func (d demand) wants(column *expr.Column) bool {
	return d.columns == nil || slices.Contains(d.columns, column)
}

// only returns a list for demand.columns, which is never nil.
func only(lists ...[]*expr.Column) []*expr.Column {
	return append([]*expr.Column{}, slices.Concat(lists...)...)
}

// close must end every execution.
func (x *execution) close() {
	x.holding.files.Close()
	x.dependencies.close()
	x.team.Close()
	x.cancel()
	x.engine.leave(x)
}

func (x *execution) execute(node plan.Node, want demand, out workers.Sink) error {
	return x.guard(func() error {
		if x.HoldEarly {
			if err := x.hold(node); err != nil {
				return err
			}
		}
		return x.run(node, want, out)
	})
}

// guard runs work unless the query has been stopped, and names the cause if Engine.Close stops it.
func (x *execution) guard(work func() error) error {
	err := errs.Guard(func() error {
		if err := x.team.Err(); err != nil {
			return err
		}
		return work()
	})
	if x.closed.Load() && errors.Is(err, context.Canceled) {
		return errClosed
	}
	return err
}

// run pushes all rows of a node into out, and returns when every worker is done with them.
// Only the leader calls it, and never from inside a sink.
func (x *execution) run(node plan.Node, want demand, out workers.Sink) error {
	filled, err := x.fillSlots(node)
	switch {
	case err != nil:
		return err
	case x.work != nil:
		return x.profile(node, out, func(out workers.Sink) error { return x.runOperator(filled, want, out) })
	}
	return x.runOperator(filled, want, out)
}

func (x *execution) runOperator(node plan.Node, want demand, out workers.Sink) error {
	switch node := node.(type) {
	case *plan.With:
		x.dependencies.declare(node)
		return x.run(node.Input, want, out)
	case *plan.CTE:
		return x.run(node.Input, want, out)
	case *plan.Reread:
		return x.reread(node, out)
	case *plan.Recursive:
		return x.recursive(node, out)
	case *plan.Values:
		return x.values(node, out)
	case *plan.Stream:
		return x.readStream(node, out)
	case *plan.Scan:
		return x.scan(node, want, out)
	case *plan.Fetch:
		return x.fetch(node, out)
	case *plan.Numbers:
		return x.numbers(node, out)
	case *plan.Filter:
		return x.filter(node, want, out)
	case *plan.Project:
		return x.project(node, want, out)
	case *plan.ArrayJoin:
		return x.arrayJoin(node, want, out)
	case *plan.Limit:
		return x.limit(node, out)
	case *plan.LimitBy:
		return x.limitBy(node, want, out)
	case *plan.Distinct:
		return x.distinct(node, want, out)
	case *plan.Union:
		return x.union(node, want, out)
	case *plan.Intersect:
		return x.intersect(node, want, out)
	case *plan.Join:
		return x.join(node, want, out)
	case *plan.Fill:
		return x.fill(node, out)
	case *plan.Expand:
		return x.expand(node, out)
	case *plan.Aggregate:
		return x.aggregate(node, want, out)
	case *plan.Window:
		return x.window(node, out)
	case *plan.Sort:
		return x.sort(node, want, out)
	}
	return errs.Unsupported("the operator %T", node)
}

// positions returns where each of some columns is among all.
func positions(all, some []*expr.Column) []int {
	found := make([]int, len(some))
	for i, column := range some {
		if found[i] = slices.Index(all, column); found[i] < 0 {
			panic(fmt.Sprintf("engine: %s is not among the inputs", column))
		}
	}
	return found
}

// pick returns the columns of a batch at the given positions.
func pick(batch vector.Batch, at []int) vector.Batch {
	picked := make([]vector.Vector, len(at))
	for i, position := range at {
		picked[i] = batch.Columns[position]
	}
	return vector.Batch{Columns: picked, Rows: batch.Rows}
}

func typesOf(columns []*expr.Column) []*types.Type {
	list := make([]*types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type()
	}
	return list
}

// pushRows gives out some rows of a batch, which ascend.
func pushRows(w *Worker, batch vector.Batch, rows []uint32, out workers.Sink) error {
	switch len(rows) {
	case 0:
		return nil
	case batch.Rows:
		return out(w, batch)
	}
	return out(w, batch.Take(w.Arena, rows))
}
