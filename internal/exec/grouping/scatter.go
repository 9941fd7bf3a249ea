package grouping

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/hashtable"
)

// prefetchAhead is how far beyond a page's end its memory is fetched. The CPU's own prefetcher
// follows far fewer streams than there are partitions.
const prefetchAhead = 192

// A scatterer writes the rows of one batch as records.
type scatterer struct {
	format
	owners       []uint8 // each row's partition
	keys, values hashtable.Packed
}

// scatter appends each record to its partition's page, calling turn when that is too full,
// and returns the size of all.
func (s *scatterer) scatter(pages *[partitions][]byte, turn func(p uint8, size int)) (total int) {
	for row := 0; ; row++ {
		var written int
		row, written = s.scatterFast(pages, row)
		if total += written; row == len(s.owners) {
			return total
		}
		total += s.scatterOne(pages, row, turn)
	}
}

func (s *scatterer) scatterOne(pages *[partitions][]byte, row int, turn func(p uint8, size int)) int {
	var key, value []byte
	if s.keys.Starts != nil {
		key = s.keys.At(row)
	}
	if s.values.Starts != nil {
		value = s.values.At(row)
	}
	size := 8 * (s.keyWords + s.argWords)
	if s.variable {
		if size += 8 + len(key) + len(value); uint64(size) > math.MaxUint32 {
			panic(errs.Limit("a row to be grouped takes more than 4 GiB"))
		}
	}
	p, le := s.owners[row], binary.LittleEndian
	if cap(pages[p])-len(pages[p]) < size {
		turn(p, size)
	}
	page := pages[p]
	for _, word := range s.keys.Words[row*s.keyWords:][:s.keyWords] {
		page = le.AppendUint64(page, word)
	}
	for _, word := range s.values.Words[row*s.argWords:][:s.argWords] {
		page = le.AppendUint64(page, word)
	}
	if s.variable {
		page = append(append(le.AppendUint64(page, uint64(len(key))|uint64(len(value))<<32), key...), value...)
	}
	pages[p] = pages[p][:len(page)]
	return size
}
