package engine

import (
	"context"
	"runtime"
	"sync"
)

// A queue carries prepared batches from the workers to the reader, and lets only as many workers
// run as keep the reader busy. More would compete with it for a core.
//
// Its backlog is how many batches it lacks of being full. One worker starts when that exceeds the
// slack, and goes on until there is none: waking it for each batch would cost the reader a system
// call each time. From twice the slack, every further batch that is lacking starts one more.
//
// The queue starts short, and grows as the reader shows that it wants a long result. The reader then
// does not run dry while the collector holds up the workers, and the collector runs less often.
type queue[T any] struct {
	shortest  int
	mostBytes int64 // that growing may add

	mu            sync.Mutex
	length, slack int
	taken         int
	largest       int64 // of the pages so far
	batches       []page[T]
	joined        []bool // by worker: it has brought a batch
	workers       int    // that have joined; each adds one to the length
	resting       int
	starved       bool // the reader is waiting
	closed        bool
	nonEmpty      sync.Cond
	wanted        sync.Cond // wakes a resting worker
}

const (
	// firstLength is where the queue for one column starts. Narrow batches are read the fastest.
	firstLength = 6
	// A queue grows by at most these batches and bytes, and takes at most a part of the free memory.
	mostGrowth      = 256
	mostGrowthBytes = 32 << 20
	growthShare     = 32
)

func newQueue[T any](ctx context.Context, workers, columns int, room int64) *queue[T] {
	q := &queue[T]{
		shortest: max(3, firstLength/max(columns, 1)), mostBytes: min(room/growthShare, mostGrowthBytes),
		largest: 1, joined: make([]bool, workers),
	}
	q.resize()
	q.nonEmpty.L, q.wanted.L = &q.mu, &q.mu
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.wanted.Broadcast()
	})
	return q
}

// resize grows by half of what has been read, which bounds the work that an early Close wastes.
func (q *queue[T]) resize() {
	q.length = q.shortest + min(q.taken/2, mostGrowth, int(q.mostBytes/q.largest))
	q.slack = max(q.shortest/3, q.length/8)
}

func (q *queue[T]) backlog() int { return q.length + q.workers - len(q.batches) }

// needsHelp reports whether some running workers are too few. With no batch left, any number are.
func (q *queue[T]) needsHelp(running int) bool {
	if running == 0 {
		return q.backlog() > q.slack
	}
	return q.backlog() > 2*q.slack+running
}

// put adds a batch, and returns when the worker is wanted for another.
func (q *queue[T]) put(w *Worker, batch page[T]) error {
	q.mu.Lock()
	if !q.joined[w.Index] {
		q.joined[w.Index], q.workers = true, q.workers+1
	}
	q.batches, q.largest = append(q.batches, batch), max(q.largest, batch.bytes)
	q.resize()
	starved, spare := q.starved, q.canSpareOne()
	q.starved = false
	q.mu.Unlock()

	if starved {
		q.nonEmpty.Signal()
		runtime.Gosched() // the workers may have all the cores
	}
	if spare {
		w.Wait(func() { q.rest(w) })
	}
	return w.Err()
}

func (q *queue[T]) canSpareOne() bool {
	others := q.workers - q.resting - 1
	return q.backlog() <= 0 || others > 0 && !q.needsHelp(others)
}

func (q *queue[T]) rest(w *Worker) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.canSpareOne() && w.Err() == nil {
		q.resting++
		q.wanted.Wait()
	}
}

// take returns the next batch, unless the queue is closed and empty.
func (q *queue[T]) take() (batch page[T], ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.batches) == 0 {
		if q.closed {
			return batch, false
		}
		q.starved = true
		q.nonEmpty.Wait()
	}
	batch, q.batches[0] = q.batches[0], batch
	q.batches, q.taken = q.batches[1:], q.taken+1
	q.resize()
	for q.resting > 0 && q.needsHelp(q.workers-q.resting) {
		q.resting--
		q.wanted.Signal()
	}
	return batch, true
}

// close follows the last put.
func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.nonEmpty.Signal()
}
