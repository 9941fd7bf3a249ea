package catalog

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// maxViewChain ends a cycle of materialized views that write to each other.
const maxViewChain = 16

type cachedTable struct {
	spec    place.TableSpec
	storage *storage // nil unless the table has parts of its own
	latest  atomic.Pointer[vfs.Watched[*Table]]
}

func (t *cachedTable) release() {
	if t.storage != nil {
		t.storage.release()
	}
}

// Table returns a table or view as it is now. An empty database stands for the default one.
// While a table's definition stays the same, so does the pointer, unless it drops out of the cache.
func (c *Catalog) Table(ctx context.Context, database, name string) (table *Table, err error) {
	if database == "" {
		if database, err = c.DefaultDatabase(ctx); err != nil {
			return nil, err
		}
	}
	found, err := c.lookUp(ctx, place.Key{Database: database, Name: name})
	if err != nil {
		return nil, err
	}
	return found.Value, nil
}

func (c *Catalog) lookUp(ctx context.Context, key place.Key) (*vfs.Watched[*Table], error) {
	if cached, ok := c.tables.Get(key); ok {
		if latest := cached.latest.Load(); latest.Watch.Holds(ctx) {
			return latest, nil
		}
	}
	if c.loading.Acquire(ctx, 1) != nil {
		return nil, errs.OfContext(ctx)
	}
	defer c.loading.Release(1)
	loaded, err := c.load(ctx, key, 0)
	if ctx.Err() != nil {
		return nil, errs.OfContext(ctx)
	}
	if err != nil {
		c.tables.DeleteFunc(func(k place.Key, _ *cachedTable) bool { return k == key })
		return nil, err
	}
	return loaded, nil
}

// load reads a table's definition anew, and keeps what it can of the cached table.
func (c *Catalog) load(ctx context.Context, key place.Key, depth int) (*vfs.Watched[*Table], error) {
	var w vfs.Watch
	spec, err := c.Locate(ctx, key, &w)
	if err != nil {
		return nil, err
	}

	cached, ok := c.tables.Get(key)
	var table, previous *Table
	if ok = ok && cached.spec == spec; ok {
		previous = cached.latest.Load().Value
	} else {
		cached = &cachedTable{spec: spec}
	}
	switch {
	case spec.Sharded:
		table, err = c.gather(ctx, key, previous, &w)
	case !spec.Defined():
		table, err = c.inferTable(ctx, cached, previous, &w)
	case previous != nil && previous.Target.Table == "":
		table = previous
	default:
		table, err = c.defineTable(spec)
		if err == nil && table.Target.Table != "" {
			table = c.resolveView(ctx, table, spec.File, &w, depth)
		} else if err == nil {
			cached.storage = table.storage
		}
	}
	if err = cmp.Or(errs.OfContext(ctx), err); err != nil {
		return nil, err
	}
	latest := &vfs.Watched[*Table]{Value: table, Watch: w}
	cached.latest.Store(latest)
	if !ok {
		c.tables.Put(key, cached, 1)
	}
	return latest, nil
}

// resolveView joins a materialized view to its target. Without one it can be listed, but not read.
func (c *Catalog) resolveView(ctx context.Context, view *Table, file vfs.Path, w *vfs.Watch, depth int) *Table {
	err := errs.Limit("materialized views lead through more than %d others", maxViewChain)
	if depth < maxViewChain {
		var target *vfs.Watched[*Table]
		if target, err = c.load(ctx, place.Key{Database: view.Target.Database, Name: view.Target.Table}, depth+1); err == nil {
			*w = append(*w, target.Watch...)
			return view.over(target.Value)
		}
	}
	w.Add(file, vfs.Stamp{}) // has no stamp, so the next look-up tries again
	view.unreadable = fmt.Errorf("the target of materialized view %s: %w", view, err)
	return view
}
