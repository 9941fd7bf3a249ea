package grouping

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// Below both of these totals one worker merges all tables sooner than helpers could start.
const (
	fewGroups     = 1 << 14
	fewStateBytes = 1 << 20
)

// Finish calls emit, perhaps in several workers at once, with sets of groups that together
// hold each group once. They are borrowed. If Add was never called there are none.
func (g *Grouper) Finish(emit func(*workers.Worker, *Groups) error) error {
	locals := slices.Collect(g.locals.All())
	groups, stateBytes, full := 0, 0, false
	for _, l := range locals {
		groups, stateBytes, full = groups+l.hot.Len(), stateBytes+l.hot.stateBytes(), full || l.full
	}
	light := groups < fewGroups && stateBytes < fewStateBytes
	switch {
	case len(locals) == 0:
		return nil
	case full || g.keys != nil && len(locals) > 1 && !light:
		return g.finishPartitions(locals, emit)
	}
	helpers := g.team.Size()
	if light {
		helpers = 1
	}
	for ; len(locals) > 1; locals = locals[:(len(locals)+1)/2] {
		err := g.team.Each(helpers, len(locals)/2, func(w *workers.Worker, i int) error {
			from := locals[i+(len(locals)+1)/2].hot
			defer from.close()
			return locals[i].hot.absorb(w.Arena, newWorkerTable(from), vector.Sequence(w.Arena, from.Len()))
		})
		if err != nil {
			return err
		}
	}
	return emit(g.team.Leader(), locals[0].hot)
}

// Touch makes sure that a grouper without keys has its one group, even if no row came.
func (g *Grouper) Touch(w *workers.Worker) { g.locals.Of(w) }

func (g *Grouper) finishPartitions(locals []*local, emit func(*workers.Worker, *Groups) error) error {
	spilled := g.Spilled()
	err := g.team.Each(len(locals), len(locals), func(w *workers.Worker, i int) error {
		l := locals[i]
		if l.retired == nil {
			g.retire(w.Arena, l)
		}
		if l.counter != nil {
			l.counter.flush(w.Arena)
		}
		if spilled && l.buffer != nil {
			return l.buffer.spill(w, &g.file)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return g.team.Each(g.affordableWorkers(locals), partitions, func(w *workers.Worker, p int) error {
		part := &g.split()[p]
		groups := part.groups
		if groups != nil {
			defer groups.close()
			groups.table.Warm()
		} else {
			groups = g.scratch.Of(w)
			groups.reset()
		}
		if err := part.settle(w, groups); err != nil {
			return err
		}
		for _, l := range locals {
			if l.buffer != nil {
				if _, err := l.buffer.drain(w, p, groups, &g.file); err != nil {
					return err
				}
			}
		}
		return emit(w, groups)
	})
}

// affordableWorkers returns how many partitions the budget lets be aggregated at once.
func (g *Grouper) affordableWorkers(locals []*local) int {
	// A table with its states and room to grow takes up to this many times its rows' bytes,
	// and as much again is left for the operators that follow.
	const expansion = 8
	var size int64
	for _, l := range locals {
		if l.buffer != nil {
			size += int64(l.buffer.size) + l.buffer.onDisk
		}
	}
	return int(max(1, min(int64(g.team.Size()), g.budget.Room()/(expansion*size/partitions+leastSpill))))
}
