package offheap

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A cache holds at most mostIdle bytes, and no block for longer than idleTime.
const (
	mostIdle = 1 << 30
	idleTime = 5 * time.Second
)

// A Cache keeps blocks for a while after use. Even a huge page must be zeroed, and a virtual
// machine may have to get it back from its host, which can take longer than the query.
// The zero value is ready, and safe for concurrent use. A nil Cache keeps nothing.
type Cache struct {
	bytes atomic.Int64

	mu     sync.Mutex
	idle   map[int][]idleBlock // by size, oldest first
	timer  *time.Timer         // nil unless it is running
	closed bool
}

type idleBlock struct {
	Block
	since time.Time
}

// Bytes returns the size of the idle blocks.
func (c *Cache) Bytes() int64 {
	if c == nil {
		return 0
	}
	return c.bytes.Load()
}

// Take returns an idle block of the given size, with arbitrary contents, if there is one.
func (c *Cache) Take(size int) (Block, bool) {
	if c == nil {
		return Block{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle[size]) == 0 {
		return Block{}, false
	}
	return c.remove(size, len(c.idle[size])-1), true
}

// Put takes a block back.
func (c *Cache) Put(b Block) {
	if c == nil || len(b.Bytes) > mostIdle || !c.add(b) {
		b.Free()
	}
	c.Trim(mostIdle)
}

func (c *Cache) add(b Block) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	if c.idle == nil {
		c.idle = map[int][]idleBlock{}
	}
	if c.timer == nil {
		c.timer = time.AfterFunc(idleTime, c.expire)
	}
	size := len(b.Bytes)
	c.idle[size] = append(c.idle[size], idleBlock{b, time.Now()})
	c.bytes.Add(int64(size))
	return true
}

// Trim frees the oldest blocks until at most the given bytes are left.
func (c *Cache) Trim(most int64) {
	if c.Bytes() <= most {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.bytes.Load() > most {
		c.remove(len(c.oldest().Bytes), 0).Free()
	}
}

// Close frees every block, and keeps none from now on.
func (c *Cache) Close() {
	c.mu.Lock()
	if c.closed = true; c.timer != nil {
		c.timer.Stop()
	}
	c.mu.Unlock()
	c.Trim(0)
}

func (c *Cache) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.bytes.Load() > 0 {
		oldest := c.oldest()
		if left := idleTime - time.Since(oldest.since); left > 0 {
			c.timer.Reset(left)
			return
		}
		c.remove(len(oldest.Bytes), 0).Free()
	}
	c.timer = nil
}

func (c *Cache) oldest() (oldest idleBlock) {
	for _, blocks := range c.idle {
		if len(blocks) > 0 && (oldest.Bytes == nil || blocks[0].since.Before(oldest.since)) {
			oldest = blocks[0]
		}
	}
	return oldest
}

func (c *Cache) remove(size, i int) Block {
	b := c.idle[size][i].Block
	c.idle[size] = slices.Delete(c.idle[size], i, i+1)
	c.bytes.Add(-int64(size))
	return b
}
