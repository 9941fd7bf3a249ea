package engine

import (
	"errors"
	"io"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Results is a plan's rows, batch by batch. One goroutine uses it at a time.
type Results[T any] struct {
	query   *Query
	prepare func(*vector.Arena, vector.Batch) (T, error)
	err     error // what Next returns when no batch is left

	// A short result is computed whole by Stream, in the reader's goroutine.
	ready []page[T]
	// Any other comes through a queue, which is closed after outcome is set.
	queue   *queue[T]
	outcome error
	cancel  func()

	pageBytes int
	inHand    int64 // the bytes of the page that the reader has
}

// A page is some prepared rows. It counts against the budget until the reader asks for the next.
type page[T any] struct {
	prepared T
	bytes    int64
}

// A batch is cut into pages of a size between these, so that those which wait take little of the budget.
const (
	leastPageBytes = 64 << 10
	mostPageBytes  = 16 << 20
)

// Stream starts a plan. Its workers call prepare, at the same time, to turn each borrowed
// batch into something that the reader may keep. The results must be closed.
func Stream[T any](q *Query, node plan.Node, prepare func(*vector.Arena, vector.Batch) (T, error)) *Results[T] {
	r := &Results[T]{query: q, prepare: prepare}
	x, err := q.begin()
	if r.err = err; err != nil {
		return r
	}
	r.pageBytes = int(min(max(q.budget.Room()/int64(16*(firstLength+x.team.Size())), leastPageBytes), mostPageBytes))
	short := false
	err = x.guard(func() (err error) {
		short, err = x.isShort(node)
		return err
	})
	if err != nil || short {
		defer x.close()
		if err == nil {
			err = r.computeWhole(x, node)
		}
		r.end(err)
		return r
	}
	r.queue, r.cancel = newQueue[T](x.team.Context(), x.team.Size(), len(node.Columns()), q.budget.Room()), x.cancel
	go func() {
		defer r.queue.close()
		defer x.close()
		r.outcome = x.result(node, demand{kept: node.Columns()}, func(w *Worker, batch vector.Batch) error {
			if err := x.hold(node); err != nil {
				return err
			}
			return r.paginate(w, batch, r.queue.put)
		})
	}()
	return r
}

// paginate prepares a batch as one page or several.
func (r *Results[T]) paginate(w *Worker, batch vector.Batch, put func(*Worker, page[T]) error) error {
	size := preparedSize(batch)
	if size > r.pageBytes && batch.Rows > 1 {
		for _, half := range [][2]int{{0, batch.Rows / 2}, {batch.Rows / 2, batch.Rows}} {
			mark := w.Arena.Mark()
			if err := r.paginate(w, batch.Slice(w.Arena, half[0], half[1]), put); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
		return nil
	}
	if err := r.query.budget.Reserve(int64(size)); err != nil {
		return err
	}
	prepared, err := r.prepare(w.Arena, batch)
	if err != nil {
		return err
	}
	return put(w, page[T]{prepared, int64(size)})
}

// preparedSize estimates what a batch takes as Go values or as text.
func preparedSize(batch vector.Batch) (size int) {
	const nested = 3 // for the headers and boxes, or the digits and commas, of the elements
	for _, column := range batch.Columns {
		switch values, _ := vector.Locate(column, 0); values.(type) {
		case *vector.Array, *vector.Tuple, *vector.Variant:
			size += nested * vector.Size(column)
		default:
			size += vector.Size(column)
		}
	}
	return size
}

// Next returns the next batch, or io.EOF after the last.
func (r *Results[T]) Next() (prepared T, err error) {
	if err := errs.OfContext(r.query.ctx); err != nil {
		return prepared, err
	}
	if r.err == nil {
		if next, ok := r.queue.take(); ok {
			return r.handOver(next), nil
		}
		r.end(r.outcome)
	}
	if len(r.ready) == 0 {
		return prepared, r.err
	}
	prepared, r.ready[0] = r.handOver(r.ready[0]), page[T]{}
	r.ready = r.ready[1:]
	return prepared, nil
}

func (r *Results[T]) handOver(next page[T]) T {
	r.query.budget.Release(r.inHand)
	r.inHand = next.bytes
	return next.prepared
}

func (r *Results[T]) end(err error) {
	if r.err = err; err == nil {
		r.err = io.EOF
	}
}

func (r *Results[T]) computeWhole(x *execution, node plan.Node) error {
	var mu sync.Mutex
	keep := func(_ *Worker, p page[T]) error {
		mu.Lock()
		defer mu.Unlock()
		r.ready = append(r.ready, p)
		return nil
	}
	err := x.result(node, demand{}, func(w *Worker, batch vector.Batch) error { return r.paginate(w, batch, keep) })
	if errors.Is(err, vfs.ErrChanged) {
		r.ready = nil // so that the query can start again
	}
	return err
}

// Close stops the workers and waits for them. The query's Stats are then final.
func (r *Results[T]) Close() {
	if r.queue != nil {
		r.cancel()
		for more := true; more; _, more = r.queue.take() { // until the last worker has gone
		}
	}
	r.ready, r.err = nil, io.EOF
}

// isShort reports whether a plan is known to give at most a few batches of rows.
// Handing those from one goroutine to another could take longer than finding them.
func (x *execution) isShort(node plan.Node) (bool, error) {
	switch node := node.(type) {
	case *plan.Values:
		return len(node.Batches) == 0 || len(node.Batches) == 1 && node.Batches[0].Rows <= vector.BatchRows, nil
	case *plan.Numbers:
		return node.Count <= vector.BatchRows, nil
	case *plan.Scan:
		return x.selectsFew(node)
	case *plan.Limit:
		if node.Count <= vector.BatchRows && node.Ties == nil {
			return true, nil
		}
	case *plan.Aggregate:
		if len(node.Keys) == 0 {
			return true, nil
		}
	case *plan.With:
		x.dependencies.declare(node)
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Distinct, *plan.LimitBy:
	default:
		return false, nil
	}
	return x.isShort(*node.Inputs()[0])
}
