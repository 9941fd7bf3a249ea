package dictionary

import (
	"context"
	"sync"
	"time"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
)

// A Version identifies the rows that a dictionary was loaded from.
type Version[V any] interface{ SameAs(later V) bool }

// A Cache keeps loaded dictionaries between statements. It is safe for concurrent use.
type Cache[V Version[V]] struct {
	budget   *memory.Budget
	capacity int64
	entries  *cache.LRU[string, *entry[V]]

	mu      sync.Mutex
	loading map[string]chan struct{} // closed when the load ends
}

type entry[V any] struct {
	data    *Data
	version V
	loaded  time.Time
}

// NewCache returns a cache that reserves at most capacity bytes from a budget.
func NewCache[V Version[V]](budget *memory.Budget, capacity int64) *Cache[V] {
	entries := cache.New[string](capacity, func(e *entry[V]) { budget.Release(e.data.Bytes()) })
	return &Cache[V]{budget: budget, capacity: capacity, entries: entries, loading: map[string]chan struct{}{}}
}

// Close drops all dictionaries.
func (c *Cache[V]) Close() { c.entries.Clear() }

// A Request asks for the rows of one dictionary.
type Request[V any] struct {
	Name    string
	Version V
	MaxAge  time.Duration // 0 for any
	// Load reads the rows, and leaves their size reserved from Budget.
	Load   func() (*Data, error)
	Budget *memory.Budget
}

// Get returns the rows that are kept if they are still good, and otherwise loads them. Statements
// that want the same dictionary wait for each other. Rows that the cache has no room for stay
// reserved from the request's budget.
func (c *Cache[V]) Get(ctx context.Context, request Request[V]) (*Data, error) {
	if err := c.lock(ctx, request.Name); err != nil {
		return nil, err
	}
	defer c.unlock(request.Name)
	kept, ok := c.entries.Get(request.Name)
	if ok && kept.version.SameAs(request.Version) && (request.MaxAge == 0 || time.Since(kept.loaded) < request.MaxAge) {
		return kept.data, nil
	}
	c.entries.DeleteFunc(func(_ string, e *entry[V]) bool { return e == kept })
	began := time.Now()
	data, err := request.Load()
	if err != nil || data.Bytes() > c.capacity {
		return data, err
	}
	request.Budget.Release(data.Bytes())
	if err := c.budget.Reserve(data.Bytes()); err != nil {
		return nil, err
	}
	c.entries.Put(request.Name, &entry[V]{data, request.Version, began}, data.Bytes())
	return data, nil
}

func (c *Cache[V]) lock(ctx context.Context, name string) error {
	for {
		c.mu.Lock()
		done, busy := c.loading[name]
		if !busy {
			c.loading[name] = make(chan struct{})
		}
		if c.mu.Unlock(); !busy {
			return nil
		}
		select {
		case <-done:
		case <-ctx.Done():
			return errs.OfContext(ctx)
		}
	}
}

func (c *Cache[V]) unlock(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.loading[name])
	delete(c.loading, name)
}
