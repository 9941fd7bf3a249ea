package join

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

const (
	// indexBytes is the most that an index takes for each row, while it is made.
	indexBytes = 52
	// deepestLevel bounds how often rows are split. The hash has bits for more.
	deepestLevel = 4
	// mostBlocks: reading the probe rows once for each of so many blocks is no slower than splitting both sides again.
	mostBlocks = 2
)

// disk is the part of a join that works on spilled rows. Both sides are split into shares by the hash of
// their keys, and each pair of shares is joined on its own.
type disk struct {
	*spec
	spillBytes int64
	file       spill.File
}

// needs returns the memory that making a table of some rows takes at its peak.
func (s *spec) needs(rows size) int64 {
	perRow := indexBytes * len(s.keySets)
	if s.node.Band != nil {
		perRow += 32
	}
	return int64(rows.bytes) + max(int64(rows.bytes), int64(rows.rows)*int64(perRow))
}

// allowance returns the memory that the join may take in all, if it holds some already.
// The rest is for the operators around it.
func (d *disk) allowance(held int) int64 {
	allowance := d.team.Budget.Room()/3*2 + int64(held)/3*2
	if d.spillBytes > 0 {
		return min(allowance, d.spillBytes)
	}
	return allowance
}

func (d *disk) tallyBytes() int64 {
	if d.spillBytes > 0 {
		return min(tallyBytes, d.spillBytes)
	}
	return tallyBytes
}

// joinAll joins each pair of shares. It splits a large one again unless the last split hardly helped,
// as when most rows have one key.
func (d *disk) joinAll(left, right *splitter) error {
	total := 0
	for _, s := range right.shares {
		total += s.size.rows
	}
	for i, rights := range right.shares {
		var err error
		switch lefts, blocks := left.shares[i], d.blocks(rights); {
		case lefts.pieces == nil && !d.keepsRight, rights.pieces == nil && !d.keepsLeft:
		case len(blocks) > d.bearableBlocks() && rights.size.rows < total/2 && right.level < deepestLevel:
			err = d.splitAgain(lefts, rights, right.level+1)
		case d.node.Asof != nil: // the nearest row may be in any block
			err = d.joinBlocks(lefts, [][]piece{rights.pieces})
		default:
			err = d.joinBlocks(lefts, blocks)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *disk) bearableBlocks() int {
	if d.node.Asof != nil {
		return 1
	}
	return mostBlocks
}

// blocks divides a share of the build side into runs of pieces that fit in memory. There is at least one.
func (d *disk) blocks(s share) (blocks [][]piece) {
	allowance, first, taken := d.allowance(0), 0, size{}
	for i, p := range s.pieces {
		if taken = taken.plus(p.size()); i > first && d.needs(taken) > allowance {
			blocks, first, taken = append(blocks, s.pieces[first:i]), i, p.size()
		}
	}
	return append(blocks, s.pieces[first:])
}

func (d *disk) splitAgain(lefts, rights share, level int) error {
	split := func(n int, keys *expr.Program, list []*types.Type, from share) (*splitter, error) {
		s := d.newSplitter(keys, level)
		defer s.close()
		err := d.read(n, list, from.pieces, func(w *workers.Worker, _ int, batch vector.Batch) error { return s.add(w, batch) })
		if err != nil {
			return nil, err
		}
		return s, s.flush()
	}
	n := d.team.Size()
	if d.node.Strictness == parse.AnyMatch || d.node.Asof != nil { // which row is first matters
		n = 1
	}
	right, err := split(n, d.keys.right, d.rightTypes, rights)
	if err != nil {
		return err
	}
	left, err := split(n, d.keys.left, d.leftTypes, lefts)
	if err != nil {
		return err
	}
	return d.joinAll(left, right)
}

// joinBlocks passes the probe rows by each block of build rows in turn.
func (d *disk) joinBlocks(lefts share, blocks [][]piece) error {
	var matched []bitset // by piece
	if len(blocks) > 1 && (d.keepsLeft || d.takesFirst) {
		account := &memory.Account{Budget: d.team.Budget}
		defer account.Close()
		for _, p := range lefts.pieces {
			matched = append(matched, memory.Make[uint8](account, p.rows/8+1))
		}
	}
	for _, block := range blocks {
		if err := d.joinBlock(lefts, block, matched); err != nil {
			return err
		}
	}
	if matched == nil || !d.keepsLeft {
		return nil
	}
	return d.read(d.team.Size(), d.leftTypes, lefts.pieces, func(w *workers.Worker, i int, batch vector.Batch) error {
		return d.giveUnmatched(w, batch, matched[i].mask(w.Arena, batch.Rows))
	})
}

func (d *disk) joinBlock(lefts share, block []piece, matched []bitset) error {
	held, batches := newStores(d.team), make([]vector.Batch, len(block))
	defer held.close()
	err := d.read(d.team.Size(), d.rightTypes, block, func(w *workers.Worker, i int, batch vector.Batch) error {
		batches[i] = held.Of(w).copy(w.Arena, d.rightTypes, batch)
		return nil
	})
	if err != nil {
		return err
	}
	t, err := d.newTable(batches, held)
	if err != nil {
		return err
	}
	defer t.close()
	err = d.read(d.team.Size(), d.leftTypes, lefts.pieces, func(w *workers.Worker, i int, batch vector.Batch) error {
		p := probe{table: t, worker: w, batch: batch}
		if matched != nil {
			p.matched = matched[i].mask(w.Arena, batch.Rows)
			defer matched[i].add(p.matched)
		}
		return p.run()
	})
	if err != nil {
		return err
	}
	return t.finish()
}

// A bitset is a mask with a bit for each row.
type bitset []uint8

func (b bitset) mask(a *vector.Arena, rows int) []uint8 {
	mask := vector.Alloc[uint8](a, rows)
	for i := range mask {
		mask[i] = b[i/8] >> (i % 8) & 1
	}
	return mask
}

func (b bitset) add(mask []uint8) {
	for i, set := range mask {
		b[i/8] |= set << (i % 8)
	}
}
