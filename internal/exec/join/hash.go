package join

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A hashTable is a directory for any codes. Each partition has a region of its own, with linear probing,
// so workers build it without locks and a probe need not sort its rows.
type hashTable struct {
	bits    uint // the leading bits of a scrambled code that choose its region
	regions []region
	slots   []slot
	members []uint32
	missing uint32
}

type region struct{ first, size uint64 }

// A slot is empty if its count is 0. Its start is as in candidates.
type slot struct {
	code         uint64
	start, count uint32
}

// scramble spreads a code over the leading bits. It can be undone, so different codes stay different.
func scramble(code uint64) uint64 {
	code *= goldenRatio
	return (code ^ code>>32) * euler
}

func (b *builder) newHashTable(codes []uint64, none uint64) (*hashTable, error) {
	err := b.eachBatch(func(_ *workers.Worker, from, to int) error {
		for i, code := range codes[from:to] {
			codes[from+i] = scramble(code)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// At least one bit, since a shift by all 64 would need a test of its own.
	h := &hashTable{bits: uint(max(b.partitionBits(), 1)), missing: uint32(b.rows)}
	partitions, err := b.partition(codes, scramble(none), 64-h.bits, 1<<h.bits)
	if err != nil {
		return nil, err
	}
	slotsPerRow, total := uint64(2), uint64(0)
	if b.rows < partitionRows { // in the cache, a collision costs more than the room does
		slotsPerRow = 4
	}
	for _, p := range partitions {
		size := slotsPerRow*uint64(len(p.rows)) + 1
		h.regions, total = append(h.regions, region{total, size}), total+size
	}
	h.slots = memory.Alloc[slot](b.kept, int(total))
	var repeats atomic.Bool
	err = b.each(len(partitions), func(i int) {
		if h.enterFirsts(partitions[i], h.regions[i]) {
			repeats.Store(true)
		}
	})
	if err != nil || b.firstOnly || !repeats.Load() {
		return h, err
	}
	h.members = b.newMembers(partitions[len(partitions)-1].end())
	return h, b.each(len(partitions), func(i int) { h.enterAll(partitions[i], h.regions[i]) })
}

// home returns the region of a scrambled code, and the first place for it there.
func (h *hashTable) home(code uint64) (r region, at uint64) {
	r = h.regions[code>>((64-h.bits)&63)]
	at, _ = bits.Mul64(code<<(h.bits&63), r.size)
	return r, at
}

// seek returns the place of a scrambled code among all slots, or the empty one where it belongs.
func (h *hashTable) seek(code uint64) uint64 {
	r, at := h.home(code)
	for slots := h.slots[r.first:][:r.size]; slots[at].code != code && slots[at].count != 0; {
		if at++; at == r.size {
			at = 0
		}
	}
	return r.first + at
}

// enterFirsts gives each code a slot with its first row, and reports whether any has more.
// It replaces the partition's codes by their places.
func (h *hashTable) enterFirsts(p partition, r region) (repeats bool) {
	own := h.slots[r.first:][:r.size]
	for i := range own {
		own[i] = slot{start: h.missing}
	}
	var seen uint32
	for i, code := range p.codes {
		at := h.seek(code)
		s := &h.slots[at]
		seen |= s.count
		*s, p.codes[i] = slot{code, min(s.start, p.rows[i]), s.count + 1}, at
	}
	return seen != 0
}

// enterAll lists a partition's rows by slot, each list from its end.
func (h *hashTable) enterAll(p partition, r region) {
	own, end := h.slots[r.first:][:r.size], uint32(p.first)
	for i := range own {
		end += own[i].count
		own[i].start = end
	}
	for i, at := range slices.Backward(p.codes) {
		s := &h.slots[at]
		s.start--
		h.members[s.start] = p.rows[i]
	}
}

// probeRun is how many codes are looked up together: their slots must stay in the cache for a second look.
const probeRun = 256

func (h *hashTable) find(a *vector.Arena, codes []uint64) candidates {
	runs := hashtable.CodeRuns(a, vector.Of(codes...))
	if runs == nil {
		return h.findEach(a, codes)
	}
	found := h.findEach(a, vector.Values[uint64](a, runs.Values))
	if found.starts = vector.Gather(a, found.starts, runs.Codes); found.counts != nil {
		found.counts = vector.Gather(a, found.counts, runs.Codes)
	}
	return found
}

func (h *hashTable) findEach(a *vector.Arena, codes []uint64) candidates {
	starts, counts := vector.Alloc[uint32](a, len(codes)), vector.Alloc[uint32](a, len(codes))
	for from := 0; from < len(codes); from += probeRun {
		h.findRun(codes[from:min(from+probeRun, len(codes))], starts[from:], counts[from:])
	}
	if h.members == nil {
		return candidates{starts: starts}
	}
	return candidates{starts, counts, h.members}
}

// findRun first loads every code's first slot, in a loop so short and free of branches that the CPU
// overlaps the cache misses. Only then does it follow the codes that met another there.
func (h *hashTable) findRun(codes []uint64, starts, counts []uint32) {
	var places [probeRun]uint64
	var loaded [probeRun]slot
	var displaced [probeRun]uint8
	for i, code := range codes {
		codes[i] = scramble(code)
		r, at := h.home(codes[i])
		places[uint8(i)] = r.first + at
	}
	slots, n := h.slots, 0
	for i, at := range places[:len(codes)] {
		loaded[i] = slots[at]
	}
	for i, s := range loaded[:len(codes)] {
		starts[i], counts[i], displaced[uint8(n)] = s.start, s.count, uint8(i)
		n += int(flag(s.code != codes[i]) & flag(s.count != 0))
	}
	for _, i := range displaced[:n] {
		s := slots[h.seek(codes[i])]
		starts[i], counts[i] = s.start, s.count
	}
}

func (h *hashTable) lists(scratch *memory.Account) (bounds, members []uint32) {
	if h.members == nil {
		return nil, nil
	}
	bounds = append(memory.Alloc[uint32](scratch, len(h.members))[:0], 0)
	for _, s := range h.slots {
		if s.count != 0 {
			bounds = append(bounds, s.start+s.count)
		}
	}
	return bounds, h.members
}
