// Package workers shares a bounded number of goroutines among all queries of one sql.DB.
//
// The goroutine that runs a query is its worker 0 and needs no place in the pool, so every
// query makes progress however busy the pool is. Helpers join it as places come free.
package workers

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Pool bounds the helpers that run at one time. It keeps no idle goroutine.
type Pool struct {
	mu      sync.Mutex
	free    int    // negative while helpers that had stepped aside are back
	waiting []*job // that want more helpers, and take turns
}

// NewPool returns a pool with places for the given number of helpers.
func NewPool(helpers int) *Pool { return &Pool{free: helpers} }

// A job is one call of Team.Parallel.
type job struct {
	team       *Team
	work       func(*Worker) error
	next, size int // the next worker to start, and the number wanted; guarded by Pool.mu
	helpers    sync.WaitGroup
	failure    atomic.Pointer[error]
}

func (p *Pool) offer(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, j)
	p.dispatch()
}

// withdraw starts no more helpers for a job, and waits for those that have started.
func (p *Pool) withdraw(j *job) {
	p.mu.Lock()
	p.waiting = slices.DeleteFunc(p.waiting, func(other *job) bool { return other == j })
	p.mu.Unlock()
	j.helpers.Wait()
}

// adjust adds to the free places.
func (p *Pool) adjust(places int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free += places
	p.dispatch()
}

func (p *Pool) dispatch() {
	for ; p.free > 0 && len(p.waiting) > 0; p.free-- {
		j := p.waiting[0]
		index := j.next
		p.waiting = slices.Delete(p.waiting, 0, 1)
		if j.next++; j.next < j.size {
			p.waiting = append(p.waiting, j)
		}
		j.helpers.Go(func() {
			defer p.adjust(1)
			j.run(index)
		})
	}
}
