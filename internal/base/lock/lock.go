// Package lock has the mutex for work that may wait for a store, which must not hold up a query
// that has been cancelled.
package lock

import (
	"context"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A Mutex is a [sync.Mutex] whose waiters can give up. The zero value is unlocked.
type Mutex struct {
	once sync.Once
	held chan struct{}
}

// Lock fails if ctx ends before the mutex is free.
func (m *Mutex) Lock(ctx context.Context) error {
	m.once.Do(func() { m.held = make(chan struct{}, 1) })
	select {
	case m.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errs.OfContext(ctx)
	}
}

// MustLock waits for as long as it takes.
func (m *Mutex) MustLock() {
	_ = m.Lock(context.Background()) // which never ends
}

// Unlock frees the mutex.
func (m *Mutex) Unlock() { <-m.held }
