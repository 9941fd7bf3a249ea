package vfs

import (
	"context"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// residentUnit is how much of a file Linux maps for one fault.
const residentUnit = 64 << 10

// A mapping is a file that is mapped into memory.
type mapping struct {
	Memory
	forget   func()
	resident *residentSet    // nil if there is no limit
	touched  []atomic.Uint64 // a bit for each unit that may be resident
}

func (s *System) mapFile(file *os.File, size int64) (File, bool) {
	if int64(int(size)) != size {
		return nil, false
	}
	data, err := mapBytes(file, int(size))
	if err != nil {
		return nil, false
	}
	m := &mapping{Memory: data, forget: errs.TrackMapping(data), resident: s.resident}
	if m.resident != nil {
		m.touched = make([]atomic.Uint64, size/residentUnit/64+1)
	}
	return m, true
}

// Bytes implements [File].
func (m *mapping) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	data, err := m.Memory.Bytes(ctx, off, n, buf)
	if err == nil && m.resident != nil {
		m.touch(off, off+int64(n))
	}
	return data, err
}

// Prefetch implements [File].
func (m *mapping) Prefetch(ctx context.Context, off, n int64) {
	const (
		step     = 128 << 10 // Linux may pass over the rest of a longer range
		longStep = 4 << 20   // between two looks at the context
		long     = 512 << 10 // from here on, what huge pages read besides is worth what they save
	)
	page := int64(os.Getpagesize())
	at, end := max(off, 0)/page*page, min(off+n, m.Size())
	if end-at >= long && m.resident == nil {
		for at < end && ctx.Err() == nil && loadHuge(m.Memory, at, min(at+longStep, end)) {
			at += longStep
		}
	}
	for ; at < end && ctx.Err() == nil; at += step {
		willNeed(m.Memory[at:min(at+step, end)])
	}
}

func (m *mapping) touch(from, to int64) {
	var added int64
	for unit := from / residentUnit; unit*residentUnit < to; unit++ {
		if word, bit := &m.touched[unit/64], uint64(1)<<(unit%64); word.Load()&bit == 0 {
			word.Or(bit)
			added += residentUnit
		}
	}
	if added > 0 {
		m.resident.add(m, added)
	}
}

// Close implements [File].
func (m *mapping) Close() error {
	if m.resident != nil {
		m.resident.remove(m)
	}
	m.forget()
	return unmapBytes(m.Memory)
}

// A residentSet bounds the pages of mapped files that count as the process's memory.
// Once they exceed the limit it evicts them all, since scans seldom come back to one.
type residentSet struct {
	limit int64

	mu       sync.Mutex
	bytes    int64
	mappings map[*mapping]int64 // the bytes of each
}

// LimitResident bounds the bytes of mapped files that stay resident; 0 is no limit. It comes before any Open.
func (s *System) LimitResident(bytes int64) {
	if bytes > 0 {
		s.resident = &residentSet{limit: bytes, mappings: map[*mapping]int64{}}
	}
}

func (r *residentSet) add(m *mapping, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bytes+bytes > r.limit {
		r.evictAll()
	}
	r.bytes += bytes
	r.mappings[m] += bytes
}

func (r *residentSet) evictAll() {
	for m := range r.mappings {
		for i := range m.touched {
			m.touched[i].Store(0)
		}
		evict(m.Memory)
	}
	clear(r.mappings)
	r.bytes = 0
}

func (r *residentSet) remove(m *mapping) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bytes -= r.mappings[m]
	delete(r.mappings, m)
}
