package sorting

import (
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

const (
	// Ranges up to this long are sorted by insertion.
	shortRange = 24
	radixBits  = 11
	// Beyond this many digits of one key, its values are compared whole.
	mostDigits = 32
	// checkEvery is the rows of work between two looks at the query's context.
	checkEvery = 1 << 13
)

// Permutation returns the numbers of a batch's first limit rows, in order.
//
// Each key is read as a series of 64-bit digits that sort as it does. Rows are radix-sorted
// by the first digit, and each run of equal ones by the next, so most rows are never compared.
func (o Order) Permutation(w *workers.Worker, batch vector.Batch, limit int) ([]uint32, error) {
	return o.permutation(w.Arena, w.Err, batch, limit)
}

// Sorted is Permutation of all rows, on the heap and outside any query.
func (o Order) Sorted(batch vector.Batch) []uint32 {
	rows, _ := o.permutation(nil, func() error { return nil }, batch, batch.Rows)
	return rows
}

func (o Order) permutation(a *vector.Arena, stop func() error, batch vector.Batch, limit int) ([]uint32, error) {
	rows := vector.Sequence(a, batch.Rows)
	defer a.Rewind(a.Mark())
	s := permuter{
		stop: stop, order: o, columns: batch.Columns, limit: min(limit, batch.Rows), keys: make([]digits, len(o)),
		rows: rows, spareRows: vector.Alloc[uint32](a, batch.Rows),
		words: vector.Alloc[uint64](a, batch.Rows), spareWords: vector.Alloc[uint64](a, batch.Rows),
	}
	for i, key := range o {
		s.keys[i] = newDigits(batch.Columns[key.Column], key)
	}
	s.sort(0, batch.Rows, 0, 0)
	return rows[:s.limit], s.err
}

type permuter struct {
	stop    func() error
	order   Order
	columns []vector.Vector
	keys    []digits
	limit   int

	rows, spareRows   []uint32
	words, spareWords []uint64
	counts            []uint32 // a stack of histograms
	work              int
	err               error
}

// stopped counts work and reports whether the query has ended.
func (s *permuter) stopped(work int) bool {
	if s.work += work; s.work >= checkEvery {
		s.work, s.err = 0, s.stop()
	}
	return s.err != nil
}

// sort orders a range whose rows agree up to the given digit of the given key.
func (s *permuter) sort(from, to, key, digit int) {
	if to-from < 2 || key == len(s.keys) || s.stopped(to-from) {
		return
	}
	if digit == mostDigits || !s.keys[key].load(s.words[from:to], s.rows[from:to], digit) {
		s.sortByComparing(s.rows[from:to], s.order[key:])
		return
	}
	s.radix(from, to)
	if key == len(s.keys)-1 && s.keys[key].endsAt(digit) {
		return
	}
	for end := from; from < min(to, s.limit); from = end {
		word := s.words[from]
		for end++; end < to && s.words[end] == word; {
			end++
		}
		if end-from == 1 {
			continue
		}
		if s.keys[key].isLast(word, digit) {
			s.sort(from, end, key+1, 0)
		} else {
			s.sort(from, end, key, digit+1)
		}
	}
}

func (s *permuter) sortByComparing(rows []uint32, order Order) {
	slices.SortFunc(rows, func(i, j uint32) int {
		if !s.stopped(1) {
			if order := order.Compare(s.columns, int(i), s.columns, int(j)); order != 0 {
				return order
			}
		}
		return int(i) - int(j)
	})
}

// radix orders a range by its words, from the highest bits in which they differ.
func (s *permuter) radix(from, to int) {
	words, rows := s.words[from:to], s.rows[from:to]
	if len(words) <= shortRange {
		insertionSort(words, rows)
		return
	}
	if slices.IsSorted(words) || s.stopped(len(words)) {
		return
	}
	least, greatest := simd.MinMax(words)
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(words))), radixBits), 0)) & 63
	base, buckets := len(s.counts), int((greatest-least)>>shift)+1
	s.counts = append(s.counts, make([]uint32, buckets)...)
	ends := s.counts[base:]
	for _, word := range words {
		ends[(word-least)>>shift]++
	}
	var total, largest uint32
	for i, count := range ends {
		ends[i], total, largest = total, total+count, max(largest, count)
	}
	spareWords, spareRows := s.spareWords[from:to], s.spareRows[from:to]
	distribute(spareWords, spareRows, words, rows, ends, least, shift)
	copy(words, spareWords)
	copy(rows, spareRows)
	switch {
	case shift == 0:
	case largest <= shortRange && to <= s.limit:
		insertionSort(words, rows)
	default:
		for i, start := 0, from; i < buckets && start < s.limit; i++ {
			end := from + int(ends[i])
			if end-start > 1 {
				s.radix(start, end)
			}
			start = end
		}
	}
	s.counts = s.counts[:base]
}

// distribute moves each word and its row to the next place in its bucket. It finds four places before it fills
// any: where speculative store bypass is off, a load waits until all earlier stores know their address.
func distribute(toWords []uint64, toRows []uint32, words []uint64, rows, next []uint32, least uint64, shift uint) {
	place := func(word uint64) uint32 {
		at := &next[(word-least)>>(shift&63)]
		*at++
		return *at - 1
	}
	toRows, rows = toRows[:len(toWords)], rows[:len(words)]
	for ; len(words) >= 4 && len(rows) >= 4; words, rows = words[4:], rows[4:] {
		w0, w1, w2, w3, r0, r1, r2, r3 := words[0], words[1], words[2], words[3], rows[0], rows[1], rows[2], rows[3]
		p0, p1, p2, p3 := place(w0), place(w1), place(w2), place(w3)
		toWords[p0], toWords[p1], toWords[p2], toWords[p3] = w0, w1, w2, w3
		toRows[p0], toRows[p1], toRows[p2], toRows[p3] = r0, r1, r2, r3
	}
	for i, word := range words {
		at := place(word)
		toWords[at], toRows[at] = word, rows[i]
	}
}

func insertionSort(words []uint64, rows []uint32) {
	rows = rows[:len(words)]
	for i := 1; i < len(words); i++ {
		word, row, j := words[i], rows[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j], rows[j] = words[j-1], rows[j-1]
		}
		words[j], rows[j] = word, row
	}
}
