package remote

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const latency = 20 * time.Millisecond

// A fakeBucket takes latency for each request, which is no real time under synctest.
type fakeBucket struct {
	mu                   sync.Mutex
	objects              map[string]fakeObject
	versions             int
	failure, listFailure error
	requests, busy, peak int
	bytes                int64
}

type fakeObject struct {
	bucket.Object
	data []byte
}

// newStore returns the folder "top" of a new bucket.
func newStore(t *testing.T, cacheBytes int64) (*fakeBucket, *Fetcher, vfs.Path) {
	b, fetcher := &fakeBucket{objects: map[string]fakeObject{}}, NewFetcher(cacheBytes)
	t.Cleanup(fetcher.Close)
	return b, fetcher, must(fetcher.FS(b, "fake://b").Path("top/"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// put gives a key random bytes.
func (b *fakeBucket) put(key string, size int) (data []byte) {
	b.change(func() {
		b.versions++
		data = make([]byte, size)
		must(rand.NewChaCha8([32]byte{byte(b.versions)}).Read(data))
		b.objects[key] = fakeObject{bucket.Object{Key: key, Size: int64(size), Version: strconv.Itoa(b.versions), Modified: time.Now()}, data}
	})
	return data
}

func (b *fakeBucket) change(how func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	how()
}

func (b *fakeBucket) expect(t *testing.T, requests int, bytes int64) {
	t.Helper()
	b.change(func() {
		if b.requests != requests || b.bytes != bytes {
			t.Errorf("got %d requests for %d bytes, want %d for %d", b.requests, b.bytes, requests, bytes)
		}
	})
}

func (b *fakeBucket) serve(ctx context.Context, answer func() error) error {
	b.change(func() { b.requests, b.busy, b.peak = b.requests+1, b.busy+1, max(b.peak, b.busy+1) })
	select {
	case <-time.After(latency):
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.busy--; ctx.Err() != nil {
		return ctx.Err()
	}
	if b.failure != nil {
		return b.failure
	}
	return answer()
}

func (b *fakeBucket) List(ctx context.Context, prefix string, visit func(bucket.Object) error) error {
	return b.serve(ctx, func() (err error) {
		err = b.listFailure
		for _, key := range slices.Sorted(maps.Keys(b.objects)) {
			rest, within := strings.CutPrefix(key, prefix)
			switch name, _, deeper := strings.Cut(rest, "/"); {
			case !within || err != nil:
			case deeper:
				err = visit(bucket.Object{Key: prefix + name + "/", Folder: true})
			default:
				err = visit(b.objects[key].Object)
			}
		}
		return err
	})
}

func (b *fakeBucket) Stat(ctx context.Context, key string) (bucket.Object, error) {
	_, object, err := b.Get(ctx, key, 0, 0)
	return object, err
}

func (b *fakeBucket) Get(ctx context.Context, key string, off, n int64) (body io.ReadCloser, object bucket.Object, err error) {
	err = b.serve(ctx, func() error {
		found, ok := b.objects[key]
		if !ok {
			return fs.ErrNotExist
		}
		data := found.data[min(off, found.Size):min(off+n, found.Size)]
		body, object, b.bytes = io.NopCloser(bytes.NewReader(data)), found.Object, b.bytes+int64(len(data))
		return nil
	})
	return body, object, err
}

func (*fakeBucket) Close() error { return nil }
