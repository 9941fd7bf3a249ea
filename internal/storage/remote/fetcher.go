// Package remote presents object stores as file systems, where a read takes tens of milliseconds
// and many at once take no longer.
//
// A file is read by ranges, which stay in a bounded cache as extents. Prefetch fills it ahead of the
// reader. A folder's listing answers for all its members, and a file whose size is on record is
// opened without a request. All ranges of a file come from one version of its object.
package remote

import (
	"container/list"
	"context"
	"io/fs"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// DefaultCacheBytes keeps a fast network busy: half of it may be on its way.
	DefaultCacheBytes = 256 << 20
	// maxPrefetches bounds the requests in flight that no reader has had to make itself.
	maxPrefetches = 64
	// maxReads bounds those that somebody waits for, which do not queue behind the others.
	maxReads = 128
	// maxRequestBytes is where a longer request gains little, and keeps its first reader waiting.
	maxRequestBytes = 4 << 20
	// minRequestBytes is fetched for a read that nobody announced. It takes no longer than one byte.
	minRequestBytes = 64 << 10
	// extentBytes is charged for each extent on top of its data.
	extentBytes = 512
)

// A Fetcher holds the requests and the cache that all stores of one database share.
type Fetcher struct {
	limit             int64 // of the extents
	maxRequest        int64
	prefetches, reads *semaphore.Weighted

	open     context.Context // until Close
	shut     context.CancelFunc
	inFlight sync.WaitGroup

	mu                sync.Mutex
	stores            []*FS
	ahead, behind     list.List // of extents: those that await their reader, and the rest, oldest first
	bytes, bytesAhead int64
}

// NewFetcher returns a Fetcher that keeps about cacheBytes. It starts nothing until a file is read.
func NewFetcher(cacheBytes int64) *Fetcher {
	limit := cacheBytes - cacheBytes/listingShare
	f := &Fetcher{
		limit:      limit,
		maxRequest: min(max(limit/32, minRequestBytes), maxRequestBytes),
		prefetches: semaphore.NewWeighted(maxPrefetches),
		reads:      semaphore.NewWeighted(maxReads),
	}
	f.open, f.shut = context.WithCancel(context.Background())
	return f
}

// Close ends all requests, waits for them, and closes the buckets.
func (f *Fetcher) Close() {
	f.mu.Lock()
	f.shut()
	stores := f.stores
	f.stores = nil
	f.mu.Unlock()

	f.inFlight.Wait()
	for _, store := range stores {
		vfs.Release(store.bucket)
	}
}

// start makes a request in a goroutine once it has one of the slots, and gives its outcome to finish.
// Close ends it too. The caller holds f.mu.
func (f *Fetcher) start(ctx context.Context, slots *semaphore.Weighted, request func(context.Context) error, finish func(error)) error {
	if f.open.Err() != nil {
		return fs.ErrClosed
	}
	f.inFlight.Go(func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(f.open, cancel)()
		err := slots.Acquire(ctx, 1)
		if err == nil {
			vfs.AccessOf(ctx).Requests.Add(1)
			err = errs.Guard(func() error { return request(ctx) })
			slots.Release(1)
		}
		finish(err)
	})
	return nil
}
