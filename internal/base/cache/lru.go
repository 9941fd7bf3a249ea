// Package cache keeps recently used values within a budget.
package cache

import "sync"

// An LRU holds values whose weights sum to at most its capacity, and drops the least recently
// used first. It is safe for concurrent use.
type LRU[K comparable, V any] struct {
	capacity int64
	dropped  func(V)

	mu      sync.Mutex
	weight  int64
	entries map[K]*entry[K, V]
	ring    entry[K, V] // ring.older is the newest entry and ring.newer the oldest
}

type entry[K comparable, V any] struct {
	key          K
	value        V
	weight       int64
	newer, older *entry[K, V]
}

// New returns an empty cache. If dropped is not nil, it receives every value that leaves the
// cache, and must not call back into it.
func New[K comparable, V any](capacity int64, dropped func(V)) *LRU[K, V] {
	c := &LRU[K, V]{capacity: capacity, dropped: dropped, entries: map[K]*entry[K, V]{}}
	c.ring.newer, c.ring.older = &c.ring, &c.ring
	return c
}

// Get returns the value under key and marks it as recently used.
func (c *LRU[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[key]
	if !ok {
		return value, false
	}
	e.unlink()
	c.link(e)
	return e.value, true
}

// Put stores value under key, in place of any other. A value that outweighs the whole cache is
// dropped at once and displaces nothing else.
func (c *LRU[K, V]) Put(key K, value V, weight int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.entries[key]; ok {
		c.drop(old)
	}
	e := &entry[K, V]{key: key, value: value, weight: weight}
	c.entries[key] = e
	c.weight += weight
	c.link(e)
	if weight > c.capacity {
		c.drop(e)
	}
	for c.weight > c.capacity {
		c.drop(c.ring.newer)
	}
}

// DeleteFunc drops the entries for which unwanted returns true.
func (c *LRU[K, V]) DeleteFunc(unwanted func(K, V) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.entries {
		if unwanted(key, e.value) {
			c.drop(e)
		}
	}
}

// Clear drops every entry.
func (c *LRU[K, V]) Clear() {
	c.DeleteFunc(func(K, V) bool { return true })
}

// Weight returns the sum of the entries' weights.
func (c *LRU[K, V]) Weight() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.weight
}

func (c *LRU[K, V]) link(e *entry[K, V]) {
	e.newer, e.older = &c.ring, c.ring.older
	e.newer.older, e.older.newer = e, e
}

func (e *entry[K, V]) unlink() {
	e.newer.older, e.older.newer = e.older, e.newer
}

func (c *LRU[K, V]) drop(e *entry[K, V]) {
	e.unlink()
	delete(c.entries, e.key)
	c.weight -= e.weight
	if c.dropped != nil {
		c.dropped(e.value)
	}
}
