package grouping

import (
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

const (
	// firstRoundBytes is what a worker buffers before it tries aggregating. Rounds much smaller
	// than the tables would spend their time bringing those into the cache.
	firstRoundBytes = 16 << 20
	// A group in a lasting table costs as much time as buffering several rows, so a round is
	// run only if it makes few groups of many rows. Once all buffers together exceed
	// ampleBuffers, it is enough that it saves memory.
	rowsPerGroupForSpeed = 12
	rowsPerGroupForRoom  = 3
	ampleBuffers         = 256 << 20
	// leastSpill is the least that is worth moving out of memory.
	leastSpill = 256 << 10
)

// A partition is the groups whose keys share some bits of their hash.
type partition struct {
	mu      sync.Mutex
	groups  *Groups      // nil until a round has needed them
	pending []share      // to be merged before any further row
	size    atomic.Int64 // groups.Len, for readers without the lock
}

// A workerTable is a worker's table that is being merged into others.
type workerTable struct {
	*Groups
	locks []sync.Mutex // for each call, since one goroutine at a time may use its states
}

// A share is the groups of a workerTable that belong to one partition.
type share struct {
	table  *workerTable
	groups []uint32
}

func newWorkerTable(g *Groups) *workerTable {
	return &workerTable{g, make([]sync.Mutex, len(g.states))}
}

func (s *workerTable) mergeInto(states aggregate.States, call int, into, from []uint32) error {
	s.locks[call].Lock()
	defer s.locks[call].Unlock()
	return states.Merge(into, s.states[call], from)
}

// retire deals a worker's own groups out to the partitions.
func (g *Grouper) retire(a *vector.Arena, l *local) {
	l.retired = newWorkerTable(l.hot)
	owners := g.keys.Partitions(a, l.hot.table.Packed())
	var counts [partitions]int
	for _, p := range owners {
		counts[p]++
	}
	var shares [partitions][]uint32
	room := make([]uint32, len(owners))
	for p, count := range counts {
		shares[p], room = room[:0:count], room[count:]
	}
	for group, p := range owners {
		shares[p] = append(shares[p], uint32(group))
	}
	for p, groups := range shares {
		if part := &g.split()[p]; len(groups) > 0 {
			part.mu.Lock()
			part.pending = append(part.pending, share{l.retired, groups})
			part.mu.Unlock()
		}
	}
}

// settle merges the pending shares into the given groups.
func (p *partition) settle(w *workers.Worker, into *Groups) error {
	for i := range p.pending {
		// Workers start at different tables, so as not to queue for one lock.
		next := p.pending[(i+w.Index)%len(p.pending)]
		if err := w.Err(); err != nil {
			return err
		}
		if err := into.absorb(w.Arena, next.table, next.groups); err != nil {
			return err
		}
	}
	p.pending = nil
	return nil
}

// relieve empties a worker's buffer, into the file or the partitions' tables, if it is time to.
func (g *Grouper) relieve(w *workers.Worker, l *local) error {
	size := l.buffer.size
	if size < leastSpill {
		return nil
	}
	if g.budget.Tight() {
		return l.buffer.spill(w, &g.file)
	}
	// Tables cannot be spilled, so they get only a small part of the budget. And rows on disk
	// must not be overtaken by later ones.
	tables, room, team := g.tableBytes.Load(), g.budget.Room(), int64(g.team.Size())
	due := max(min(firstRoundBytes, room/8/team), tables/team, int64(l.postponed))
	if int64(size) < due || tables > room/8 || l.buffer.spilled() {
		return nil
	}
	// One partition shows whether the round pays. It is a different one each time, because
	// the last may have seen more rows than the rest.
	l.rounds++
	first := (w.Index*partitions/g.team.Size() + l.rounds) % partitions
	rows, added, err := g.drain(w, l, first, 0)
	rowsPerGroup := rowsPerGroupForSpeed
	if int64(size)*team > min(ampleBuffers, room/4) {
		rowsPerGroup = rowsPerGroupForRoom
	}
	if err != nil || added*rowsPerGroup > rows {
		l.postponed = 2 * size
		return err
	}
	for i := 1; i < partitions; i++ {
		if _, _, err := g.drain(w, l, (first+i)%partitions, g.split()[first].size.Load()); err != nil {
			return err
		}
	}
	l.postponed = 0
	l.buffer.reset()
	return nil
}

// drain aggregates a worker's rows of one partition, which is expected to reach the given number
// of groups. It returns how many rows there were, and how many groups they added.
func (g *Grouper) drain(w *workers.Worker, l *local, p int, expected int64) (rows, added int, err error) {
	part := &g.split()[p]
	part.mu.Lock()
	defer part.mu.Unlock()
	if part.groups == nil {
		part.groups = g.newGroups()
	}
	before, table := part.groups.bytes(), part.groups.table
	table.Warm()
	table.Grow(max(int(expected)-table.Len(), 0))
	if err := part.settle(w, part.groups); err != nil {
		return 0, 0, err
	}
	groups := table.Len()
	rows, err = l.buffer.drain(w, p, part.groups, &g.file)
	part.size.Store(int64(table.Len()))
	g.tableBytes.Add(int64(part.groups.bytes() - before))
	return rows, table.Len() - groups, err
}
