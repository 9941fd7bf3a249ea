// Package readpool hands the granules of a scan to its workers as tasks.
//
// Each worker has a queue of its own, dealt so that workers start on different disks. One that
// runs dry adopts the queue of a retired worker, or else steals from the next worker that has
// any. Tasks shrink as the work runs out, so that workers finish together, and slow reads retire
// workers, so that a struggling disk is asked for less at once.
//
// The package is implementation and may change.
package readpool

import (
	"sync"
	"sync/atomic"
	"time"
)

// smallestTaskShare is how far tasks shrink near the end: to a tenth of a full one. Smaller ones
// would finish closer together, but each decompresses again the frames at its edges.
const smallestTaskShare = 10

// A Pool hands out every granule exactly once, provided that each worker that calls Next goes on
// until it is told to stop. Any of the workers may start late, or never.
type Pool struct {
	settings Settings
	queues   []queue
	left     atomic.Int64 // granules not handed out yet

	// These change under mu, and are read without it on the ordinary path.
	running atomic.Int32 // workers that have started and not stopped
	allowed atomic.Int32 // how many may run; back-off lowers it

	// mu is taken to start, stop, steal and back off, and before any queue's lock. Work moves
	// between queues only under it, so whoever holds it and finds none knows that none is left.
	mu        sync.Mutex
	slowReads int
	lastSlow  time.Time
}

type state uint8

const (
	waiting state = iota
	working
	stopped
)

type queue struct {
	mu      sync.Mutex
	backlog backlog
	state   state    // written by its worker under Pool.mu
	_       [64]byte // keeps neighbours off this cache line
}

// New deals out the parts. It neither keeps nor changes them.
func New(parts []PartRanges, settings Settings) *Pool {
	if settings.Now == nil {
		settings.Now = time.Now
	}
	shares := deal(parts, &settings)
	p := &Pool{settings: settings, queues: make([]queue, len(shares))}
	for i, share := range shares {
		p.queues[i].backlog = share
		p.left.Add(int64(share.granules))
	}
	p.allowed.Store(int32(len(shares)))
	return p
}

// Workers is how many workers the work is worth, at least one. They are numbered from zero.
// If there is only one, tasks come in the order of the parts and their granules.
func (p *Pool) Workers() int { return len(p.queues) }

// Next returns the worker's next task, or false if the worker is to stop. Different workers may
// call it at the same time.
func (p *Pool) Next(worker int) (Task, bool) {
	q := &p.queues[worker]
	if q.state == working && p.running.Load() <= p.allowed.Load() {
		if task, ok := p.take(q); ok {
			return task, true
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	switch q.state {
	case stopped:
		return Task{}, false
	case waiting:
		q.state = working
		p.running.Add(1)
	}
	// At least one worker is always allowed, so one that retires leaves another to adopt its queue.
	if p.running.Load() <= p.allowed.Load() {
		for more := true; more; more = p.refill(worker) {
			if task, ok := p.take(q); ok {
				return task, true
			}
		}
	}
	q.state = stopped
	p.running.Add(-1)
	return Task{}, false
}

// take cuts a task from the front of the queue.
func (p *Pool) take(q *queue) (Task, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.backlog.granules == 0 {
		return Task{}, false
	}
	first := &q.backlog.pieces[0]
	size := first.taskSize
	if workers := int64(p.allowed.Load()); workers > 1 {
		halfShare := int(p.left.Load() / (2 * workers))
		size = max(min(size, halfShare), ceilDiv(size, smallestTaskShare))
	}
	if tail := first.granules - size; 2*tail < size {
		size = first.granules // the rest is not worth a task of its own
	}
	taken := q.backlog.pop(size)
	p.left.Add(-int64(taken.granules))
	return taken.Task, true
}

// refill gives a worker whose queue is empty all of a retired worker's, or else the far half of
// the next one that has any, so that thief and victim both go on reading forwards.
func (p *Pool) refill(worker int) bool {
	for _, adopt := range []bool{true, false} {
		for i := 1; i < len(p.queues); i++ {
			victim := &p.queues[(worker+i)%len(p.queues)]
			if adopt != (victim.state == stopped) {
				continue
			}
			if taken := victim.handOver(adopt); taken.granules > 0 {
				p.queues[worker].backlog = taken // other workers reach it only under p.mu
				return true
			}
		}
	}
	return false
}

func (q *queue) handOver(all bool) backlog {
	q.mu.Lock()
	defer q.mu.Unlock()
	if all {
		return q.backlog.splitOff(0)
	}
	return q.backlog.splitOff(q.backlog.granules / 2)
}
