// Package engine runs plans. It is implementation and may change.
//
// Batches are pushed. To run a node is to run its input into a sink that does the node's work
// and hands the result to the sink above. Sources share their work among workers, which call the
// same sinks at the same time, each with state of its own. An operator that needs all its input,
// such as a sort, becomes a source once that input has run. Rows that have an order come from
// one worker.
package engine

import (
	"errors"
	"runtime"
	"sync"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

var errClosed = errors.New("the database is closed")

// An Engine runs the queries of one sql.DB on a bounded set of workers.
type Engine struct {
	// Temporary, unless nil, holds the indexes that scans use beside the stored ones. It is set before any query.
	Temporary *index.Temporary

	pool *workers.Pool

	mu      sync.Mutex
	closed  bool
	active  map[*execution]struct{}
	running sync.WaitGroup
}

// New returns an engine. It has no goroutine while no query runs.
func New() *Engine {
	// More helpers than cores, since some will be waiting for a disk.
	helpers := max(2*runtime.GOMAXPROCS(0), 16)
	return &Engine{pool: workers.NewPool(helpers), active: make(map[*execution]struct{})}
}

// Close stops the running queries and waits for their workers.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	for x := range e.active {
		x.closed.Store(true)
		x.cancel()
	}
	e.mu.Unlock()
	e.running.Wait()
}

func (e *Engine) enter(x *execution) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return errClosed
	}
	e.active[x] = struct{}{}
	e.running.Add(1)
	return nil
}

func (e *Engine) leave(x *execution) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.active, x)
	e.running.Done()
}
