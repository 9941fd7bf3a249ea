package workers

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Team is the workers of one running plan.
type Team struct {
	Budget *memory.Budget

	pool    *Pool
	ctx     context.Context
	done    <-chan struct{}
	members []*Worker
}

// A Worker is one goroutine's place in a team.
type Worker struct {
	*Team
	Index int
	// Arena holds the batch in hand. Whoever produces a batch rewinds it afterwards.
	Arena *vector.Arena

	job *job
	_   [64]byte // keeps neighbours out of each other's cache lines
}

// NewTeam returns a team of at most size workers, which stops when ctx does.
func (p *Pool) NewTeam(ctx context.Context, size int, budget *memory.Budget) *Team {
	return &Team{Budget: budget, pool: p, ctx: ctx, done: ctx.Done(), members: make([]*Worker, size)}
}

// Size returns the most workers that the team can have.
func (t *Team) Size() int { return len(t.members) }

// Leader returns worker 0, which is the goroutine that runs the plan.
func (t *Team) Leader() *Worker { return t.member(0) }

func (t *Team) member(index int) *Worker {
	if t.members[index] == nil {
		t.members[index] = &Worker{Team: t, Index: index, Arena: vector.NewArena(t.Budget)}
	}
	return t.members[index]
}

// Close releases the workers' arenas.
func (t *Team) Close() {
	for _, w := range t.members {
		if w != nil {
			w.Arena.Close()
		}
	}
}

// Context returns the context that stops the team.
func (t *Team) Context() context.Context { return t.ctx }

// Err returns an error once the query is cancelled or out of time. It is cheap, and
// every loop that can run for long calls it.
func (t *Team) Err() error {
	select {
	case <-t.done:
		return errs.OfContext(t.ctx)
	default:
		return nil
	}
}

// Stopped is Err for sources, which call it before each batch that they start to make.
// It also fails once another worker has failed or found that no more rows are wanted.
// Operators further down must not use it: the batch in their hands may still be wanted.
func (w *Worker) Stopped() error {
	if w.job != nil {
		if failure := w.job.failure.Load(); failure != nil {
			return *failure
		}
	}
	return w.Err()
}

// Wait runs a function that may block for long, and meanwhile leaves the worker's place to others.
func (w *Worker) Wait(block func()) {
	if w.Index > 0 {
		w.pool.adjust(1)
		defer w.pool.adjust(-1)
	}
	block()
}

// Enough is the error with which a consumer stops its input. Each has its own, and knows it
// by its address when it comes back. A real error in another worker takes precedence.
type Enough struct{ _ byte }

func (*Enough) Error() string { return "no more rows are wanted" }

// Filter returns err, unless it is this very signal.
func (e *Enough) Filter(err error) error {
	if errors.Is(err, e) {
		return nil
	}
	return err
}

// Parallel calls work in up to n workers and returns the first error. Helpers may start late or
// never, so work takes its tasks from a common supply until that is empty.
// Only the leader may call it, and not from inside another call.
func (t *Team) Parallel(n int, work func(*Worker) error) error {
	if n = min(n, t.Size()); n <= 1 {
		return work(t.Leader())
	}
	j := &job{team: t, work: work, next: 1, size: n}
	t.pool.offer(j)
	j.run(0)
	t.pool.withdraw(j)
	if failure := j.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (j *job) run(index int) {
	w := j.team.member(index)
	w.job = j
	err := errs.Guard(func() error { return j.work(w) })
	w.job = nil
	for err != nil {
		first := j.failure.Load()
		if first != nil && (isEnough(err) || !isEnough(*first)) || j.failure.CompareAndSwap(first, &err) {
			return
		}
	}
}

func isEnough(err error) bool {
	var enough *Enough
	return errors.As(err, &enough)
}

// Each runs the tasks numbered from 0 in up to n workers, and rewinds the arena after each.
// The rules of Parallel apply.
func (t *Team) Each(n, tasks int, work func(w *Worker, task int) error) error {
	var taken atomic.Int64
	return t.Parallel(min(n, tasks), func(w *Worker) error {
		mark := w.Arena.Mark()
		defer w.Arena.Rewind(mark)
		for task := int(taken.Add(1)) - 1; task < tasks; task = int(taken.Add(1)) - 1 {
			if err := w.Stopped(); err != nil {
				return err
			}
			if err := work(w, task); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
		return nil
	})
}

// Local holds a value for each worker that has asked for one.
type Local[T any] struct {
	values []*T
	create func() *T
}

// NewLocal returns per-worker values that create makes on first use.
func NewLocal[T any](t *Team, create func() *T) Local[T] {
	return Local[T]{make([]*T, t.Size()), create}
}

// Of returns a worker's value.
func (l Local[T]) Of(w *Worker) *T {
	if l.values[w.Index] == nil {
		l.values[w.Index] = l.create()
	}
	return l.values[w.Index]
}

// All yields the values made so far, in the workers' order. No worker may be making one.
func (l Local[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, value := range l.values {
			if value != nil && !yield(value) {
				return
			}
		}
	}
}

// A Sink receives the rows of an operator. Workers call it at the same time. A batch has at least
// one row and is borrowed: its producer rewinds the worker's arena once the sink returns.
//
// An error ends the input, which returns it. A sink that wants no more rows returns an *Enough of its own.
type Sink = func(w *Worker, batch vector.Batch) error
