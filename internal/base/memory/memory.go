// Package memory keeps count of the bytes that queries hold, against nested limits.
package memory

import (
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A Budget limits the memory of one query, or of everything in one sql.DB.
// It is safe for concurrent use. A nil Budget allows anything.
type Budget struct {
	parent     *Budget
	setting    string
	limit      int64
	used, peak atomic.Int64
}

// NewBudget returns a budget that also draws on parent, which may be nil. A limit
// of 0 is none. Errors name setting as the way to raise the limit.
func NewBudget(parent *Budget, setting string, limit int64) *Budget {
	return &Budget{parent: parent, setting: setting, limit: limit}
}

// Reserve takes bytes from the budget, or fails with ErrLimit and takes nothing.
func (b *Budget) Reserve(bytes int64) error {
	if b == nil {
		return nil
	}
	used := b.used.Add(bytes)
	if b.limit > 0 && used > b.limit {
		b.used.Add(-bytes)
		return errs.Limit("%d bytes of memory are needed and %s is %d; raise it", used, b.setting, b.limit)
	}
	if err := b.parent.Reserve(bytes); err != nil {
		b.used.Add(-bytes)
		return err
	}
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return nil
}

// Release gives reserved bytes back.
func (b *Budget) Release(bytes int64) {
	for ; b != nil; b = b.parent {
		b.used.Add(-bytes)
	}
}

// Close gives back whatever is still reserved. Nothing may use the budget afterwards.
func (b *Budget) Close() {
	if b != nil {
		b.Release(b.used.Load())
	}
}

// Peak returns the most bytes that were reserved at one time.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// Tight reports whether more than half of this or an enclosing limit is in use,
// which is when operators that can spill to disk should do so.
func (b *Budget) Tight() bool {
	return b != nil && (b.limit > 0 && b.used.Load() > b.limit/2 || b.parent.Tight())
}

// accountStep keeps the shared counters off the per-batch path. A larger step
// would overstate what small queries with many workers hold.
const accountStep = 256 << 10

// An Account tracks the size of one structure that one goroutine owns.
type Account struct {
	Budget *Budget
	held   int64
}

// Resize records that the structure now takes the given bytes.
func (a *Account) Resize(bytes int) error {
	want := (int64(bytes) + accountStep/2) / accountStep * accountStep
	switch {
	case want > a.held:
		if err := a.Budget.Reserve(want - a.held); err != nil {
			return err
		}
	case want < a.held:
		a.Budget.Release(a.held - want)
	}
	a.held = want
	return nil
}
