package join

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A probe is the work on one batch of probe rows.
type probe struct {
	*table
	worker *workers.Worker
	batch  vector.Batch
	// matched is nil unless the table has only some of the build rows. It then marks the probe rows that
	// have met a match in any table so far, and those that never do are left to the caller.
	matched []uint8
}

func (p probe) run() error {
	if len(p.indexes) > 1 {
		return p.runAlternatives()
	}
	found, err := p.lookUp(0)
	switch {
	case err != nil:
	case p.node.Asof != nil:
		p.narrowForAsof(found)
	case p.band != nil:
		err = p.band.narrow(p.worker.Arena, p.batch, found)
	}
	if err != nil {
		return err
	}
	return p.join(found)
}

func (p probe) lookUp(keySet int) (candidates, error) {
	a := p.worker.Arena
	keys, err := p.keySets[keySet].left.Run(a, p.batch)
	if err != nil {
		return candidates{}, err
	}
	return p.indexes[keySet].lookUp(a, vector.Batch{Columns: keys, Rows: p.batch.Rows}), nil
}

func (p probe) givesUnmatched() bool { return p.keepsLeft && p.matched == nil }

func (p probe) join(found candidates) error {
	if found.counts != nil && !p.takesFirst {
		return p.joinLists(found)
	}
	if p.residual == nil {
		return p.joinSingles(found.firsts(p.worker.Arena))
	}
	rights, err := p.firstPassing(found)
	if err != nil {
		return err
	}
	return p.joinSingles(rights)
}

// passing returns the pairs that satisfy the residual.
func (p probe) passing(rows pairs) (pairs, error) {
	if p.residual == nil || len(rows.left) == 0 {
		return rows, nil
	}
	a := p.worker.Arena
	mask, err := p.residual.Mask(a, p.gather(a, p.batch, rows, p.tested))
	if err != nil {
		return rows, err
	}
	return rows.take(a, vector.Select(a, mask)), nil
}

// firstPassing returns for each probe row its first candidate that satisfies the residual, or the missing row.
// It tries a few candidates of each row, and then ever more of those rows that still have no match.
func (p probe) firstPassing(found candidates) ([]uint32, error) {
	a := p.worker.Arena
	rights := vector.Fill(a, p.missing, p.batch.Rows)
	choose := func(rows pairs) error {
		rows, err := p.passing(rows)
		for i, left := range rows.left {
			if rights[left] == p.missing {
				rights[left] = rows.right[i]
			}
		}
		return err
	}
	if err := choose(pairsOf(a, found.firsts(a), p.missing)); err != nil || found.counts == nil {
		return rights, err
	}
	pending, tried := found.nonEmpty(a), uint32(1)
	for {
		n := 0
		for _, row := range pending {
			pending[n] = row
			n += int(flag(rights[row] == p.missing) & flag(found.counts[row] > tried))
			found.starts[row], found.counts[row] = found.starts[row]+tried, found.counts[row]-tried
		}
		if pending, tried = pending[:n], min(4*tried, vector.BatchRows); n == 0 {
			return rights, nil
		}
		if err := p.eachPairs(found, pending, tried, choose); err != nil {
			return nil, err
		}
	}
}

// joinSingles takes for each probe row the build row that it matches, or the missing one.
func (p probe) joinSingles(rights []uint32) error {
	a := p.worker.Arena
	if p.takesFirst {
		setWhere(a, rights, p.matched, p.missing)
	}
	switch {
	case !p.givesUnmatched():
		return p.giveMatches(pairsOf(a, rights, p.missing), true)
	case p.anti:
		matched := vector.Alloc[uint8](a, len(rights))
		simd.Compare(matched, rights, simd.NotEqual, p.missing)
		return p.giveUnmatched(p.worker, p.batch, matched)
	case p.keepsRight:
		for _, right := range rights {
			p.use(right)
		}
	}
	return p.give(p.worker, p.batch, pairs{right: rights})
}

// joinLists is for probe rows that may match several build rows.
func (p probe) joinLists(found candidates) error {
	a := p.worker.Arena
	givesUnmatched := p.givesUnmatched()
	switch {
	case p.residual == nil && p.claims:
		// Rows with one key are claimed together, by whoever gets the first.
		for _, row := range found.nonEmpty(a) {
			if !p.use(found.members[found.starts[row]]) {
				found.counts[row] = 0
			}
		}
	case p.residual == nil && givesUnmatched: // in place, so that the probe rows keep their order
		found.starts, givesUnmatched = found.startsOrMissing(a), false
		for i, count := range found.counts {
			found.counts[i] = max(count, 1)
		}
	case givesUnmatched:
		p.matched = vector.Zeros[uint8](a, p.batch.Rows)
	}
	err := p.eachPairs(found, found.nonEmpty(a), mostRows, p.joinPairs)
	if err != nil || !givesUnmatched {
		return err
	}
	return p.giveUnmatched(p.worker, p.batch, p.matched)
}

func (p probe) joinPairs(rows pairs) error {
	if p.claims && p.residual == nil { // they are claimed already
		for _, right := range rows.right {
			p.use(right)
		}
		if p.anti {
			return nil
		}
		return p.give(p.worker, p.batch, rows)
	}
	if p.claims {
		rows = rows.keep(func(right uint32) bool { return !p.isUsed(right) })
	}
	rows, err := p.passing(rows)
	if err != nil {
		return err
	}
	return p.giveMatches(rows, false)
}

// giveMatches records which rows have found a match, and gives the pairs that the strictness allows.
// With distinct set, no probe row is in two pairs.
func (p probe) giveMatches(rows pairs, distinct bool) error {
	if p.matched != nil {
		for _, left := range rows.left {
			p.matched[left] = 1
		}
	}
	if p.claims {
		rows = rows.keep(p.use)
	} else if p.keepsRight {
		for _, right := range rows.right {
			p.use(right)
		}
	}
	if p.anti {
		return nil
	}
	if distinct && len(rows.left) == p.batch.Rows {
		rows.left = nil
	}
	return p.give(p.worker, p.batch, rows)
}

// giveUnmatched gives the probe rows that are false in a mask, which it overwrites.
func (s *spec) giveUnmatched(w *workers.Worker, batch vector.Batch, matched []uint8) error {
	simd.Not(matched, matched)
	rows := simd.Count(matched)
	if rows == 0 {
		return nil
	}
	given := vector.Batch{Columns: make([]vector.Vector, len(s.output)), Rows: batch.Rows}
	for i, position := range s.output {
		if position < len(s.leftTypes) {
			given.Columns[i] = batch.Columns[position]
		} else {
			given.Columns[i] = vector.Repeat(vector.Default(s.rightTypes[position-len(s.leftTypes)]), batch.Rows)
		}
	}
	return s.out(w, given.Filter(w.Arena, matched))
}

// eachPairs calls use with batches of the pairs of some probe rows and their first candidates, up to most each.
func (p probe) eachPairs(found candidates, rows []uint32, most uint32, use func(pairs) error) error {
	a := p.worker.Arena
	defer a.Rewind(a.Mark())
	buffer := pairs{vector.Alloc[uint32](a, vector.BatchRows), vector.Alloc[uint32](a, vector.BatchRows)}
	for mark, done := a.Mark(), uint32(0); len(rows) > 0; a.Rewind(mark) {
		var n uint32
		n, rows, done = found.list(buffer, rows, done, most)
		if err := use(pairs{buffer.left[:n], buffer.right[:n]}); err != nil {
			return err
		}
		if err := p.worker.Err(); err != nil {
			return err
		}
	}
	return nil
}
