package join

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/parse"
)

// pairs is rows of a left batch, each beside a right row.
type pairs struct{ left, right []uint32 }

// takesFirst reports whether a left row is done after one match.
func (j *Join) takesFirst() bool {
	return j.node.Strictness != parse.AllMatches && j.node.Kind != parse.RightJoin
}

// claims reports whether a right row is done after one match.
func (j *Join) claims() bool {
	return j.node.Strictness != parse.AllMatches && j.node.Kind != parse.LeftJoin && j.node.Asof == nil
}

// A probe is the work on one batch of left rows.
type probe struct {
	*Join
	worker  *workers.Worker
	batch   vector.Batch
	matched []uint8
	pending pairs
}

// Probe joins left rows.
func (j *Join) Probe(w *workers.Worker, batch vector.Batch) error {
	a := w.Arena
	if j.node.Kind == parse.PasteJoin {
		return j.paste(w, batch)
	}
	p := probe{Join: j, worker: w, batch: batch, matched: vector.Zeros[uint8](a, batch.Rows)}
	p.pending = pairs{vector.Alloc[uint32](a, batchRows)[:0], vector.Alloc[uint32](a, batchRows)[:0]}
	found := j.find(a, batch)
	narrow := func(_ int, candidates []uint32) []uint32 { return candidates }
	if j.node.Asof != nil {
		narrow = j.asofNarrower(a, batch)
	}
	certain, takesFirst, keepsLeft := j.residual == nil, j.takesFirst(), j.node.KeepsLeft()
	missing := []uint32{j.missing}
	for row := range batch.Rows {
		candidates := found.of(row)
		if len(candidates) > 0 {
			candidates = narrow(row, candidates)
		}
		switch {
		case len(candidates) == 0 && certain && keepsLeft: // in place, so that the left rows keep their order
			candidates = missing
		case len(candidates) == 0:
			continue
		case certain && takesFirst:
			candidates = candidates[:1]
		}
		if err := p.add(uint32(row), candidates); err != nil {
			return err
		}
	}
	if err := p.flush(); err != nil || certain || !keepsLeft {
		return err
	}
	return p.emitUnmatched()
}

func (p *probe) add(row uint32, candidates []uint32) error {
	for _, candidate := range candidates {
		p.pending.left, p.pending.right = append(p.pending.left, row), append(p.pending.right, candidate)
		if len(p.pending.left) == batchRows {
			if err := p.flush(); err != nil || p.matched[row] != 0 && p.takesFirst() {
				return err
			}
		}
	}
	return nil
}

// flush gives out those of the pending pairs that belong in the result.
func (p *probe) flush() error {
	a, chosen := p.worker.Arena, p.pending
	defer a.Rewind(a.Mark())
	p.pending = pairs{chosen.left[:0], chosen.right[:0]}
	if p.residual != nil && len(chosen.left) > 0 {
		mask, err := p.residual.Mask(a, p.columns(a, p.batch, chosen, p.tested))
		if err != nil {
			return err
		}
		passed := vector.Select(a, mask)
		chosen = pairs{vector.Gather(a, chosen.left, passed), vector.Gather(a, chosen.right, passed)}
	}
	if p.node.Strictness != parse.AllMatches || p.residual != nil || p.used != nil {
		chosen = p.settle(chosen)
	}
	if err := p.emit(p.worker, p.batch, chosen); err != nil {
		return err
	}
	return p.worker.Err()
}

// settle records which rows have found a match, and drops the pairs that the strictness rules out.
func (p *probe) settle(all pairs) pairs {
	kept := pairs{all.left[:0], all.right[:0]}
	takesFirst, claims, anti := p.takesFirst(), p.claims(), p.node.Strictness == parse.AntiMatch
	for i, left := range all.left {
		right := all.right[i]
		if right != p.missing {
			if takesFirst && p.matched[left] != 0 {
				continue
			}
			p.matched[left] = 1
			if taken := p.used != nil && (p.used[right].Load() || p.used[right].Swap(true)); anti || taken && claims {
				continue
			}
		}
		kept.left, kept.right = append(kept.left, left), append(kept.right, right)
	}
	return kept
}

func (p *probe) emitUnmatched() error {
	a := p.worker.Arena
	simd.Not(p.matched, p.matched)
	left := vector.Select(a, p.matched)
	return p.emit(p.worker, p.batch, pairs{left, vector.Fill(a, p.missing, len(left))})
}

// paste puts left rows, which come from one worker, beside the right rows of the same number.
func (j *Join) paste(w *workers.Worker, batch vector.Batch) error {
	left := vector.Sequence(w.Arena, min(batch.Rows, j.Rows()-j.pasted))
	right := vector.Alloc[uint32](w.Arena, len(left))
	for i := range right {
		right[i] = uint32(j.pasted + i)
	}
	j.pasted += len(left)
	return j.emit(w, batch, pairs{left, right})
}

func (j *Join) emit(w *workers.Worker, left vector.Batch, rows pairs) error {
	if len(rows.left) == 0 {
		return nil
	}
	return j.out(w, j.columns(w.Arena, left, rows, j.output))
}

// columns gathers the columns at some positions for pairs of rows.
func (j *Join) columns(a *vector.Arena, left vector.Batch, rows pairs, at []int) vector.Batch {
	batch := vector.Batch{Columns: make([]vector.Vector, len(at)), Rows: len(rows.left)}
	for i, position := range at {
		if position < len(j.left) {
			batch.Columns[i] = left.Columns[position].Take(a, rows.left)
		} else {
			batch.Columns[i] = j.rows.Columns[position-len(j.left)].Take(a, rows.right)
		}
	}
	return batch
}
