package join

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// An array is a directory for codes that lie close together. Each code has a group, which may be empty.
type array struct {
	// ranks, unless nil, closes the gaps between codes. Each word is for 32 of them: its low half marks
	// those that are present, and its high half counts the present ones before. That count is the group.
	ranks  []uint64
	groups int // the number of groups, which is also the group of absent codes
	// entries holds for each group its row or, if there are members, the start of its rows among them.
	entries []uint32
	members []uint32
}

// fitsArray reports whether an array for some rows with codes below size is no larger than a hash table.
func fitsArray(size uint64, rows int) bool { return size < min(1<<18+96*uint64(rows), 1<<34) }

func (b *builder) newArray(codes []uint64, size uint64, sorted bool) (_ *array, err error) {
	shift := uint(max(bits.Len64(size)-b.partitionBits(), 5)) // so that no two partitions share a word of ranks
	var partitions []partition
	if count := int(size>>shift) + 1; sorted {
		partitions = b.cut(codes, shift, count)
	} else if partitions, err = b.partition(codes, size, shift, count); err != nil {
		return nil, err
	}
	x := &array{groups: int(size)}
	firstGroup := func(i int) int { return int(min(uint64(i)<<shift, size)) }
	if size > min(1<<16+2*uint64(b.rows), 1<<32-3) {
		if err := b.rank(x, partitions, size); err != nil {
			return nil, err
		}
		firstGroup = func(i int) int { return int(x.rank(min(uint64(i)<<shift, size))) }
	}
	x.entries = memory.Alloc[uint32](b.kept, x.groups+2)
	rows, missing := partitions[len(partitions)-1].end(), uint32(b.rows)
	if b.firstOnly || rows <= x.groups {
		var repeats atomic.Bool
		x.entries[x.groups] = missing
		err = b.each(len(partitions), func(i int) {
			if x.enterFirsts(partitions[i], x.entries[firstGroup(i):firstGroup(i+1)], missing) {
				repeats.Store(true)
			}
		})
		if err != nil || b.firstOnly || !repeats.Load() {
			return x, err
		}
	}
	x.members, x.entries[0], x.entries[x.groups+1] = b.newMembers(rows), 0, uint32(rows)
	return x, b.each(len(partitions), func(i int) { x.enterAll(partitions[i], x.entries[1+firstGroup(i):1+firstGroup(i+1)]) })
}

func (b *builder) partitionBits() int {
	return min(bits.Len(uint(b.rows/partitionRows)), mostPartitionBits)
}

// rank makes the array's ranks, and replaces the partitions' codes by their groups.
func (b *builder) rank(x *array, partitions []partition, size uint64) error {
	ranks := memory.Make[uint64](b.kept, int(size/32+1))
	err := b.each(len(partitions), func(i int) {
		for _, code := range partitions[i].codes {
			ranks[code/32] |= 1 << (code % 32)
		}
	})
	if err != nil {
		return err
	}
	x.ranks, x.groups = ranks, 0
	for i, present := range ranks {
		ranks[i] |= uint64(x.groups) << 32
		x.groups += bits.OnesCount64(present)
	}
	return b.each(len(partitions), func(i int) { x.toGroups(partitions[i].codes) })
}

// rank returns how many of the present codes are less than one.
func (x *array) rank(code uint64) uint64 { return rankIn(x.ranks[code/32], code) }

func rankIn(word, code uint64) uint64 {
	return word>>32 + uint64(bits.OnesCount64(word&(1<<(code%32)-1)))
}

// toGroups loads a run of words before it looks at any, so that many loads are under way at once.
func (x *array) toGroups(codes []uint64) {
	var words [probeRun]uint64
	ranks, absent := x.ranks, uint64(x.groups)
	for run := range slices.Chunk(codes, probeRun) {
		for i, code := range run {
			words[i%probeRun] = ranks[code/32]
		}
		for i, code := range run {
			word := words[i%probeRun]
			group := rankIn(word, code)
			run[i] = absent ^ (group^absent)&-(word>>(code%32)&1)
		}
	}
}

// enterFirsts fills a partition's own entries with first rows, and reports whether any group has more.
func (x *array) enterFirsts(p partition, own []uint32, missing uint32) (repeats bool) {
	for i := range own {
		own[i] = missing
	}
	entries, seen := x.entries, uint32(0)
	for i, group := range slices.Backward(p.codes) {
		seen |= entries[group] ^ missing
		entries[group] = p.rows[i]
	}
	return seen != 0
}

// enterAll lists a partition's rows by group. It owns the entries that follow those of its groups:
// each counts a group's rows, then runs from the group's start to its end, where the next one starts.
func (x *array) enterAll(p partition, own []uint32) {
	clear(own)
	cursors := x.entries[1:]
	for _, group := range p.codes {
		cursors[group]++
	}
	start := uint32(p.first)
	for i, count := range own {
		own[i], start = start, start+count
	}
	for i, group := range p.codes {
		x.members[cursors[group]] = p.rows[i]
		cursors[group]++
	}
}

func (x *array) find(a *vector.Arena, codes []uint64) candidates {
	if x.ranks != nil {
		x.toGroups(codes)
	}
	entries, starts := x.entries, vector.Alloc[uint32](a, len(codes))[:len(codes)]
	if x.members == nil {
		for i, group := range codes {
			starts[i] = entries[group]
		}
		return candidates{starts: starts}
	}
	counts := vector.Alloc[uint32](a, len(codes))[:len(codes)]
	for i, group := range codes {
		starts[i], counts[i] = entries[group], entries[group+1]-entries[group]
	}
	return candidates{starts, counts, x.members}
}

func (x *array) lists(*memory.Account) (bounds, members []uint32) { return x.entries, x.members }
