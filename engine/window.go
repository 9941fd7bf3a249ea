package engine

import (
	"math"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// window holds rows until their partition has ended, and then computes all calls for the
// partitions that have.
func (x *execution) window(node *plan.Window, out workers.Sink) error {
	inputs := node.Input.Columns()
	op := &windowing{
		out: out, partitionBy: positions(inputs, node.PartitionBy), starts: []uint32{0},
		held: newHeld(inputs), spare: newHeld(inputs), account: memory.Account{Budget: x.budget},
	}
	defer op.account.Close()
	for _, key := range node.OrderBy {
		op.orderBy = append(op.orderBy, positions(inputs, []*expr.Column{key.Column})...)
	}
	op.descending = len(node.OrderBy) > 0 && node.OrderBy[0].Descending
	for _, call := range node.Calls {
		account := memory.Account{Budget: x.budget}
		defer account.Close()
		runner := call.Func.NewRunner(&account, x.team.Err)
		op.calls = append(op.calls, windowCall{runner, positions(inputs, call.Args)})
	}
	// Input that needs no sorting may come from several workers.
	var mu sync.Mutex
	err := x.run(node.Input, demand{}, func(w *Worker, batch vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		return op.add(w, batch)
	})
	if err != nil || op.held.Rows == 0 {
		return err
	}
	op.starts = append(op.starts, uint32(op.held.Rows))
	return op.emit(x.team.Leader())
}

type windowCall struct {
	runner *window.Runner
	args   []int
}

type windowing struct {
	out                  workers.Sink
	partitionBy, orderBy []int
	descending           bool
	calls                []windowCall

	held, spare *vector.Tuple
	starts      []uint32 // of the partitions in held
	account     memory.Account
}

func newHeld(columns []*expr.Column) *vector.Tuple {
	return vector.New(types.Tuple(typesOf(columns)...)).(*vector.Tuple)
}

func (op *windowing) add(w *Worker, batch vector.Batch) error {
	before := op.held.Rows
	if before+batch.Rows >= math.MaxInt32 {
		return errs.Limit("a window's partition has more than %d rows", math.MaxInt32)
	}
	op.held.Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
	changes := window.Changes(w.Arena, pick(op.held.Batch(), op.partitionBy).Columns, before, op.held.Rows)
	for _, row := range vector.Select(w.Arena, changes) {
		op.starts = append(op.starts, uint32(before)+row)
	}
	const peerBytes = 5 // what a block may need for each row
	if err := op.account.Resize(op.held.Bytes() + op.spare.Bytes() + peerBytes*op.held.Rows); err != nil || len(op.starts) == 1 {
		return err
	}
	if err := op.emit(w); err != nil {
		return err
	}
	op.spare.Reset()
	op.spare.Append(op.held.Slice(w.Arena, int(op.starts[len(op.starts)-1]), op.held.Rows))
	op.held, op.spare, op.starts = op.spare, op.held, op.starts[:1]
	return nil
}

// emit gives out the held rows up to the last of starts.
func (op *windowing) emit(w *Worker) error {
	held, rows := op.held.Batch(), int(op.starts[len(op.starts)-1])
	block := &window.Block{Partitions: op.starts, OrderBy: pick(held, op.orderBy).Columns, Descending: op.descending}
	for _, call := range op.calls {
		call.runner.Start(block, pick(held, call.args).Columns)
	}
	mark := w.Arena.Mark()
	for from := 0; from < rows; from += vector.BatchRows {
		batch := held.Slice(w.Arena, from, min(from+vector.BatchRows, rows))
		for _, call := range op.calls {
			results, err := call.runner.Next(w.Arena, batch.Rows)
			if err != nil {
				return err
			}
			batch.Columns = append(batch.Columns, results)
		}
		if err := op.out(w, batch); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return nil
}
