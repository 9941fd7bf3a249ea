package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
)

// workerBytes is the memory that a worker needs for batches and buffers that cannot be spilled.
// A small budget gets fewer workers, so that what runs on two cores also runs on many.
const workerBytes = 64 << 20

// A Worker is one of the goroutines that run a plan. It has an Index and an Arena.
type Worker = workers.Worker

// A Query runs the plans of one statement.
// It holds nothing that needs closing.
type Query struct {
	// Progress, unless nil, is told how far the scans have come. It is set before any plan runs.
	Progress *progress.Meter
	// HoldEarly has each plan open all its files before it reads any, which suits a table that keeps changing.
	HoldEarly bool

	engine   *Engine
	ctx      context.Context
	env      *function.Env
	budget   *memory.Budget
	tempDir  spill.Dir
	deadline time.Time // from max_execution_time; zero if there is none
	late     error     // the cause at that deadline
	quota    *scan.Quota

	mu    sync.Mutex
	stats stats.Stats
}

// NewQuery starts the clock of a statement. The budget may be nil; it is the caller's to close.
func (e *Engine) NewQuery(ctx context.Context, env *function.Env, budget *memory.Budget, tempDir spill.Dir) *Query {
	q := &Query{engine: e, ctx: ctx, env: env, budget: budget, tempDir: tempDir, quota: scan.NewQuota(env.Settings)}
	if limit := env.Settings.MaxExecutionTime; limit > 0 {
		q.deadline = time.Now().Add(limit)
		q.late = errs.Limit("the query ran for longer than max_execution_time, which is %s; raise it", limit)
	}
	return q
}

// Stats returns the figures of the plans that have ended.
func (q *Query) Stats() stats.Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	figures := q.stats
	figures.Indexes = slices.Clone(figures.Indexes)
	if q.budget != nil {
		figures.PeakMemory = q.budget.Peak()
	}
	return figures
}

// Record adds to the figures. It takes a lock, so workers count for themselves and call it at the end.
func (q *Query) Record(add func(*stats.Stats)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	add(&q.stats)
}

// Run gives a plan's rows to consume, which several workers may call at once.
// A batch has at least one row, and is borrowed until consume returns.
func (q *Query) Run(node plan.Node, consume func(*Worker, vector.Batch) error) error {
	x, err := q.begin()
	if err != nil {
		return err
	}
	defer x.close()
	return x.execute(node, demand{}, consume)
}

// Collect returns copies of a plan's rows. They stay charged to the query's budget.
func (q *Query) Collect(node plan.Node) ([]vector.Batch, error) {
	columns := node.Columns()
	var mu sync.Mutex
	var batches []vector.Batch
	err := q.Run(node, func(_ *Worker, batch vector.Batch) error {
		owned := vector.Batch{Columns: make([]vector.Vector, len(columns)), Rows: batch.Rows}
		for i, column := range columns {
			owned.Columns[i] = vector.Clone(column.Type(), batch.Columns[i])
		}
		mu.Lock()
		defer mu.Unlock()
		batches = append(batches, owned)
		const overhead = 128 // of a batch and of each vector, so that no endless input is free
		return q.budget.Reserve(int64(owned.Bytes() + overhead*(1+len(columns))))
	})
	if err != nil {
		return nil, err
	}
	return batches, nil
}

// Context returns a context that ends with the query's, or at max_execution_time.
func (q *Query) Context() (context.Context, context.CancelFunc) {
	if q.deadline.IsZero() {
		return context.WithCancel(q.ctx)
	}
	return context.WithDeadlineCause(q.ctx, q.deadline, q.late)
}

// begin returns an execution that the caller must close.
func (q *Query) begin() (*execution, error) {
	x := &execution{Query: q}
	ctx, cancel := q.Context()
	x.cancel = cancel
	size := min(int64(q.env.Settings.Threads()), max(q.budget.Room()/workerBytes, 1))
	x.team = q.engine.pool.NewTeam(ctx, int(size), q.budget)
	if err := q.engine.enter(x); err != nil {
		x.cancel()
		return nil, err
	}
	return x, nil
}
