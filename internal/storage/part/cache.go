package part

import (
	"context"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// DefaultCacheBytes holds the marks and keys of some billions of rows.
	DefaultCacheBytes = 256 << 20
	// maxIdleFiles stays far below the 65,530 mappings that Linux allows a process, and bounds the
	// heap that small files take at 64 MiB.
	maxIdleFiles = 2048
	// entryBytes is charged for each cached value on top of its own size.
	entryBytes = 192
)

// A Cache holds the open files and decoded metadata of all the parts of one database.
type Cache struct {
	// Keys are for the encrypting codecs. They are set before any part is opened.
	Keys *crypt.Keys

	files  *vfs.Pool
	values *cache.LRU[valueKey, cached]
	lastID atomic.Uint64

	maxHeldBytes         int64
	heldBytes, heldFiles atomic.Int64
}

type cached struct {
	value any
	bytes int64
}

// A Key names a value derived from a part. It must cover all that the value depends on, except the
// part and its table's definition.
type Key struct {
	Kind string // such as "primary index"; one kind has one Go type
	Name string
	At   frame.Position
}

type valueKey struct {
	part uint64
	Key
}

// NewCache returns a cache that keeps about maxBytes of values.
func NewCache(maxBytes int64) *Cache {
	return &Cache{files: vfs.NewPool(maxIdleFiles), values: cache.New[valueKey, cached](maxBytes, nil), maxHeldBytes: maxBytes}
}

// Bytes returns the size of the cached values.
func (c *Cache) Bytes() int64 { return c.values.Weight() }

// Forget lets go of what is kept for the given parts. Queries that still use them are unaffected.
func (c *Cache) Forget(parts []*Part) {
	if len(parts) == 0 {
		return
	}
	gone := make(map[uint64]bool, len(parts))
	for _, p := range parts {
		gone[p.id] = true
		for _, projection := range p.projections.opened() {
			gone[projection.id] = true
		}
	}
	c.files.Forget(func(owner uint64) bool { return gone[owner] })
	c.values.DeleteFunc(func(key valueKey, _ cached) bool { return gone[key.part] })
}

// Close empties the cache. Files that are in use are closed by their last user.
func (c *Cache) Close() {
	c.files.Close()
	c.values.Clear()
}

// Cached returns the value kept for p under key. If there is none it calls load, which also returns
// the value's size in bytes; concurrent callers may each do so. Errors are not kept,
// nor is a value whose context has ended, since load may have passed over that.
// Values are shared, so they must not change, nor point into a file's bytes.
func Cached[T any](ctx context.Context, p *Part, key Key, load func() (T, int64, error)) (T, error) {
	if value, ok := p.heldValue(key).value.(T); ok {
		return value, nil
	}
	kept, _ := p.cache.values.Get(valueKey{p.id, key})
	if value, ok := kept.value.(T); ok {
		p.holdValue(key, kept)
		return value, nil
	}
	value, size, err := load()
	if err == nil && ctx.Err() == nil {
		kept = cached{value, size + entryBytes}
		p.cache.values.Put(valueKey{p.id, key}, kept, kept.bytes)
		p.holdValue(key, kept)
	}
	return value, err
}
