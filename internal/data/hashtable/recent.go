package hashtable

import (
	"github.com/mergetree/mergetree/internal/base/memory"
)

const (
	// A table of recent keys starts anew at these sizes, so as to stay in the cache.
	recentKeys  = 1 << 13
	recentBytes = 2 << 20
	// mostPause is how many times its own size of rows may pass it by, after it has found few repeats.
	mostPause = 16
)

// Recent is a small table that catches keys which come again soon, ahead of a larger and slower one.
type Recent struct {
	*Table
	rows, pause, paused int
}

// NewRecent returns an empty one that grows within an account's budget.
func (l *Layout) NewRecent(account *memory.Account) *Recent {
	return &Recent{Table: l.NewTableIn(account)}
}

// Wants reports whether the caller should insert a batch of so many rows. It says no for a while after keys have seldom repeated.
func (r *Recent) Wants(rows int) bool {
	if r.paused > 0 {
		r.paused -= rows
		return false
	}
	r.rows += rows
	return true
}

// Full reports whether it is time to Restart.
func (r *Recent) Full() bool { return r.Len() >= recentKeys || len(r.data) >= recentBytes }

// Restart forgets all keys.
func (r *Recent) Restart() {
	if 7*r.rows < 8*r.Len() {
		r.pause = min(2*r.pause+1, mostPause)
	} else {
		r.pause = 0
	}
	r.paused, r.rows = r.pause*r.rows, 0
	r.Reset()
}
