// Package memory keeps the bytes that queries hold within nested limits.
//
// A Budget is a limit. Each structure that grows has an Account with one, and takes its slices from
// that with Make, Alloc and Grow, which reserve before they allocate. Large slices without pointers
// then lie outside the Go heap and leave no garbage, but they end with their account.
package memory

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory/offheap"
)

// A Budget limits the memory of one query, or of everything in one sql.DB.
// It is safe for concurrent use. A nil Budget allows anything.
type Budget struct {
	parent  *Budget
	setting string
	limit   int64
	// resident says that the limit is on what the process has resident. A byte on the Go heap then
	// counts twice, because the collector lets as much garbage gather as there is live data.
	resident bool
	idle     *offheap.Cache // the server budget's, if there is one

	used, onHeap, peak atomic.Int64

	mu     sync.Mutex
	blocks map[*byte]offheap.Block // that are lent, by their first byte
}

// NewServerBudget returns the budget of a sql.DB, of which some bytes are set aside for its caches.
// A limit of 0 is none. Blocks that its queries are done with fill the unused part for a while.
func NewServerBudget(limit, setAside int64) *Budget {
	b := &Budget{setting: "max_server_memory_usage", limit: limit, resident: true, idle: new(offheap.Cache)}
	b.used.Store(setAside)
	return b
}

// NewBudget returns a budget that also draws on parent, which may be nil. A limit
// of 0 is none. Errors name setting as the way to raise the limit.
func NewBudget(parent *Budget, setting string, limit int64) *Budget {
	b := &Budget{parent: parent, setting: setting, limit: limit}
	if parent != nil {
		b.idle = parent.idle
	}
	return b
}

// Reserve takes bytes that lie on the Go heap from the budget, or fails with ErrLimit and takes nothing.
func (b *Budget) Reserve(bytes int64) error { return b.reserve(bytes, bytes) }

// Release gives reserved bytes back.
func (b *Budget) Release(bytes int64) { b.release(bytes, bytes) }

// reserve takes some bytes, of which some are on the heap, and frees the idle blocks that no longer fit.
func (b *Budget) reserve(bytes, onHeap int64) error {
	if b == nil {
		return nil
	}
	if err := b.take(bytes, onHeap); err != nil {
		return err
	}
	b.idle.Trim(b.Room() / 2) // the other half is for garbage that nothing counts
	return nil
}

func (b *Budget) take(bytes, onHeap int64) error {
	if b == nil {
		return nil
	}
	cost := b.cost(bytes, onHeap)
	used := b.used.Add(cost)
	if b.limit > 0 && used > b.limit {
		b.used.Add(-cost)
		return errs.Limit("%d bytes of memory are needed and %s is %d; raise it", used, b.setting, b.limit)
	}
	if err := b.parent.take(bytes, onHeap); err != nil {
		b.used.Add(-cost)
		return err
	}
	b.onHeap.Add(onHeap)
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return nil
}

func (b *Budget) release(bytes, onHeap int64) {
	for ; b != nil; b = b.parent {
		b.used.Add(-b.cost(bytes, onHeap))
		b.onHeap.Add(-onHeap)
	}
}

func (b *Budget) cost(bytes, onHeap int64) int64 {
	if b.resident {
		return bytes + onHeap
	}
	return bytes
}

// Close gives back whatever is still reserved, and ends the slices of all its accounts.
// Nothing may use the budget afterwards. A server budget only frees its idle blocks:
// its queries close their own.
func (b *Budget) Close() {
	switch {
	case b == nil:
	case b.resident:
		b.idle.Close()
	default:
		b.takeBackAll()
		b.release(b.used.Load(), b.onHeap.Load())
	}
}

// Peak returns the most bytes that were reserved at one time.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// Room returns the bytes of large slices that still fit under this and every enclosing limit.
func (b *Budget) Room() int64 {
	room := int64(math.MaxInt64)
	for ; b != nil; b = b.parent {
		if b.limit == 0 {
			continue
		}
		free := max(b.limit-b.used.Load(), 0)
		if b.resident && !offheap.Available {
			free /= 2
		}
		room = min(room, free)
	}
	return room
}

// Tight reports whether more than half of this or an enclosing limit is in use,
// which is when operators that can spill to disk should do so.
func (b *Budget) Tight() bool {
	return b != nil && (b.limit > 0 && b.used.Load() > b.limit/2 || b.parent.Tight())
}
