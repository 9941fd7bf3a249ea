package vfs

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/cache"
)

// sweepInterval is how long an unused file stays open, give or take a factor of two. An open file
// that was deleted keeps its disk space, and nobody may ever ask about it again.
const sweepInterval = 15 * time.Second

// A Key names a file in a [Pool]. Owner stands for one version of one directory.
type Key struct {
	Owner uint64
	Name  string
}

// A Pool keeps a bounded number of files open between uses, and shares them among concurrent users.
// A file that is in use when the pool drops it stays open until its users close it.
type Pool struct {
	files *cache.LRU[Key, *pooled]

	mu      sync.Mutex
	sweeper *time.Timer // nil while the pool is empty
	closed  bool
}

type pooled struct {
	*Shared
	used atomic.Bool // since the last sweep
}

// NewPool returns a pool of at most capacity files.
func NewPool(capacity int) *Pool {
	return &Pool{files: cache.New[Key](int64(capacity), func(f *pooled) { Release(f) })}
}

// Open returns the file under key, calling open if the pool lacks it. The caller closes the result.
func (p *Pool) Open(key Key, open func() (File, error)) (*Shared, error) {
	if f, ok := p.files.Get(key); ok && f.Retain() == nil {
		f.used.Store(true)
		return f.Shared, nil
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	f := &pooled{Shared: Share(file)}
	f.used.Store(true)

	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed && f.Retain() == nil {
		p.files.Put(key, f, 1)
		if p.sweeper == nil {
			p.sweeper = time.AfterFunc(sweepInterval, p.sweep)
		}
	}
	return f.Shared, nil
}

func (p *Pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files.DeleteFunc(func(_ Key, f *pooled) bool { return !f.used.Swap(false) })
	if p.files.Weight() == 0 {
		p.sweeper = nil
		return
	}
	p.sweeper.Reset(sweepInterval)
}

// Forget drops the files of the owners for which gone returns true.
func (p *Pool) Forget(gone func(owner uint64) bool) {
	p.files.DeleteFunc(func(key Key, _ *pooled) bool { return gone(key.Owner) })
}

// Close drops every file, and keeps none from now on.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.sweeper != nil {
		p.sweeper.Stop()
	}
	p.files.Clear()
}
