// Package catalog makes tables of the definitions in a place, and finds their active parts.
//
// Only what a query asks for is read. It is then kept with the stamps of the files that it came
// from, so that a few calls of stat show whether it still holds, however the place has changed meanwhile.
package catalog

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/place"
)

const maxCachedTables = 1024

// ErrNotFound is matched by the errors for an unknown table or database.
var ErrNotFound = place.ErrNotFound

// Config says what to open.
type Config = place.Config

// A Catalog is an open place, with the tables that have been looked up. It is safe for concurrent use.
type Catalog struct {
	*place.Place
	parts   *part.Cache
	tables  *cache.LRU[place.Key, *cachedTable]
	loading *semaphore.Weighted // makes concurrent queries share one Table

	localShard bool     // see Config
	whole      *Catalog // of all hosts, if this is one of several; else itself
	hosts      sync.Map // of the whole: a *Catalog for each other *place.Place
}

// Open finds out what kind of place config names.
func Open(ctx context.Context, config Config) (*Catalog, error) {
	opened, err := place.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	c := newCatalog(opened, part.NewCache(cmp.Or(config.CacheBytes, part.DefaultCacheBytes)))
	c.whole, c.localShard, c.parts.Keys = c, config.LocalShard, opened.Keys()
	return c, nil
}

func newCatalog(opened *place.Place, parts *part.Cache) *Catalog {
	return &Catalog{
		Place: opened, parts: parts, loading: semaphore.NewWeighted(1),
		tables: cache.New[place.Key](maxCachedTables, (*cachedTable).release),
	}
}

// Close lets go of every file. Those that a query still uses are closed when it is done with them.
func (c *Catalog) Close() {
	c.Place.Close() // first, so that no look-up fills the caches again
	c.parts.Close()
	c.tables.Clear()
	c.hosts.Clear()
}

// CacheBytes returns the size of the cached marks, keys and other values of parts.
func (c *Catalog) CacheBytes() int64 { return c.parts.Bytes() }
