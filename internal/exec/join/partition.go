package join

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

const (
	// partitionRows keeps a partition's share of a hash table in the second-level cache while it is built.
	partitionRows = 16 << 10
	// mostPartitionBits bounds the places that are written to at once.
	mostPartitionBits = 9
	// taskRows is the least work for which another worker is worth waking.
	taskRows = 32 << 10
)

// A builder is what the making of an index needs.
type builder struct {
	team *workers.Team
	// kept is for the index itself, and scratch for what it no longer needs once it is made.
	kept, scratch *memory.Account
	rows          int
	// firstOnly says that of the rows with one key only the first is wanted.
	firstOnly bool
}

func (b *builder) workers() int { return 1 + b.rows/taskRows }

// each runs some tasks, in as many workers as the rows are worth.
func (b *builder) each(tasks int, work func(task int)) error {
	return b.team.Each(b.workers(), tasks, func(_ *workers.Worker, task int) error {
		work(task)
		return nil
	})
}

// eachBatch calls work for consecutive ranges of the rows.
func (b *builder) eachBatch(work func(w *workers.Worker, from, to int) error) error {
	return b.team.Each(b.workers(), (b.rows+vector.BatchRows-1)/vector.BatchRows, func(w *workers.Worker, task int) error {
		return work(w, task*vector.BatchRows, min((task+1)*vector.BatchRows, b.rows))
	})
}

// newMembers returns room for some rows, which the missing row follows.
func (b *builder) newMembers(count int) []uint32 {
	members := memory.Alloc[uint32](b.kept, count+1)
	members[count] = uint32(b.rows)
	return members
}

// A partition is the build rows whose codes have the same leading bits. Rows with one code ascend.
type partition struct {
	codes []uint64
	rows  []uint32
	first int // how many rows the partitions before it have
}

func (p partition) end() int { return p.first + len(p.rows) }

// partition splits the rows by code>>shift, which is below count, and leaves out those whose code is none.
func (b *builder) partition(codes []uint64, none uint64, shift uint, count int) ([]partition, error) {
	tasks := min(b.workers(), 2*b.team.Size())
	share := (len(codes) + tasks - 1) / tasks
	codesOf := func(task int) []uint64 { return codes[task*share : min((task+1)*share, len(codes))] }
	cursors := make([][]uint32, tasks)
	err := b.each(tasks, func(task int) {
		sizes := make([]uint32, count)
		for _, code := range codesOf(task) {
			if code != none {
				sizes[code>>shift]++
			}
		}
		cursors[task] = sizes
	})
	if err != nil {
		return nil, err
	}
	moved, rows := memory.Alloc[uint64](b.scratch, len(codes)), memory.Alloc[uint32](b.scratch, len(codes))
	partitions, total := make([]partition, count), uint32(0)
	for i := range partitions {
		first := total
		for _, sizes := range cursors {
			sizes[i], total = total, total+sizes[i]
		}
		partitions[i] = partition{moved[first:total], rows[first:total], int(first)}
	}
	err = b.each(tasks, func(task int) {
		next, first := cursors[task], task*share
		for i, code := range codesOf(task) {
			if code != none {
				at := next[code>>shift]
				moved[at], rows[at], next[code>>shift] = code, uint32(first+i), at+1
			}
		}
	})
	memory.Free(b.scratch, codes)
	return partitions, err
}

// cut is partition for codes that ascend, and so need not move.
func (b *builder) cut(codes []uint64, shift uint, count int) []partition {
	partitions, rows, first := make([]partition, count), memory.Alloc[uint32](b.scratch, len(codes)), 0
	for i := range rows {
		rows[i] = uint32(i)
	}
	for i := range partitions {
		end, _ := slices.BinarySearch(codes, uint64(i+1)<<shift)
		partitions[i], first = partition{codes[first:end], rows[first:end], first}, end
	}
	return partitions
}
