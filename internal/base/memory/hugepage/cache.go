package hugepage

import (
	"slices"
	"sync"
	"time"
)

// A cache holds at most mostIdle bytes, and nothing once it has been given nothing for idleTime.
const (
	mostIdle = 1 << 30
	idleTime = 10 * time.Second
)

// A Cache keeps buffers for a while after use. Even a huge page must be zeroed, and a virtual
// machine may have to get it back from its host, which can take longer than the query.
// The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu    sync.Mutex
	idle  []Buffer
	bytes int
	timer *time.Timer
}

// Get returns a buffer of the given size, with arbitrary contents.
func (c *Cache) Get(size int) Buffer {
	c.mu.Lock()
	for i, b := range slices.Backward(c.idle) {
		if len(b.Bytes) == size {
			c.idle, c.bytes = slices.Delete(c.idle, i, i+1), c.bytes-size
			c.mu.Unlock()
			return b
		}
	}
	c.mu.Unlock()
	return allocate(size)
}

// Put takes a buffer back.
func (c *Cache) Put(b Buffer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes+len(b.Bytes) > mostIdle {
		b.free()
		return
	}
	c.idle, c.bytes = append(c.idle, b), c.bytes+len(b.Bytes)
	if c.timer == nil {
		c.timer = time.AfterFunc(idleTime, c.Empty)
	} else {
		c.timer.Reset(idleTime)
	}
}

// Empty frees the idle buffers.
func (c *Cache) Empty() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.idle {
		b.free()
	}
	if c.idle, c.bytes = nil, 0; c.timer != nil {
		c.timer.Stop()
	}
}
