package vfs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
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
	sweeper *time.Timer           // nil while the pool is empty
	opening map[Key]chan struct{} // each is closed when its file has been opened
	closed  bool
}

type pooled struct {
	*Shared
	used atomic.Bool // since the last sweep
}

// NewPool returns a pool of at most capacity files.
func NewPool(capacity int) *Pool {
	return &Pool{
		files:   cache.New[Key](int64(capacity), func(f *pooled) { Release(f) }),
		opening: map[Key]chan struct{}{},
	}
}

// Open returns the file under key, calling open if the pool lacks it. The caller closes the result.
func (p *Pool) Open(ctx context.Context, key Key, open func() (File, error)) (*Shared, error) {
	if file := p.find(key); file != nil {
		return file, nil
	}
	release, err := p.claim(ctx, key)
	if err != nil {
		return nil, err
	}
	defer release()
	if file := p.find(key); file != nil {
		return file, nil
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

func (p *Pool) find(key Key) *Shared {
	f, ok := p.files.Get(key)
	if !ok || f.Retain() != nil {
		return nil
	}
	f.used.Store(true)
	return f.Shared
}

// claim waits until nobody else is opening key, since that can mean unpacking gigabytes.
func (p *Pool) claim(ctx context.Context, key Key) (release func(), err error) {
	p.mu.Lock()
	for other := p.opening[key]; other != nil; other = p.opening[key] {
		p.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, errs.OfContext(ctx)
		}
		p.mu.Lock()
	}
	defer p.mu.Unlock()
	done := make(chan struct{})
	p.opening[key] = done
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.opening, key)
		close(done)
	}, nil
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
