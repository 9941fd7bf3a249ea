package catalog

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// maxViewChain ends a cycle of materialized views that write to each other.
const maxViewChain = 16

type tableKey struct{ database, name string }

type cachedTable struct {
	source  source
	storage *storage // nil unless the table has parts of its own
	latest  atomic.Pointer[watched[*Table]]
}

func (t *cachedTable) release() {
	if t.storage != nil {
		t.storage.release()
	}
}

// Table returns a table or view as it is now. An empty database stands for the default one.
// While a table's definition stays the same, so does the pointer, unless it drops out of the cache.
func (c *Catalog) Table(database, name string) (table *Table, err error) {
	if database == "" {
		if database, err = c.DefaultDatabase(); err != nil {
			return nil, err
		}
	}
	key := tableKey{database, name}
	if cached, ok := c.tables.Get(key); ok {
		if latest := cached.latest.Load(); latest.watch.holds() {
			return latest.value, nil
		}
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	loaded, err := c.load(key, 0)
	if err != nil {
		c.tables.DeleteFunc(func(k tableKey, _ *cachedTable) bool { return k == key })
		return nil, err
	}
	return loaded.value, nil
}

// load reads a table's definition anew, and keeps what it can of the cached table.
func (c *Catalog) load(key tableKey, depth int) (*watched[*Table], error) {
	var w watch
	place, err := c.detect(&w)
	if err != nil {
		return nil, err
	}
	src, found, err := place.locate(key, &w)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, unknownTable(place, key)
	}

	cached, ok := c.tables.Get(key)
	var table, previous *Table
	if ok = ok && cached.source == src; ok {
		previous = cached.latest.Load().value
	} else {
		cached = &cachedTable{source: src}
	}
	switch {
	case !src.defined():
		table, err = c.inferTable(cached, previous, &w)
	case previous != nil && previous.Target.Table == "":
		table = previous
	default:
		table, err = c.defineTable(src)
		if err == nil && table.Target.Table != "" {
			table = c.resolveView(table, &w, depth)
		} else if err == nil {
			cached.storage = table.storage
		}
	}
	if err != nil {
		return nil, err
	}
	latest := &watched[*Table]{table, w}
	cached.latest.Store(latest)
	if !ok {
		c.tables.Put(key, cached, 1)
	}
	return latest, nil
}

// resolveView joins a materialized view to its target. Without one it can be listed, but not read.
func (c *Catalog) resolveView(view *Table, w *watch, depth int) *Table {
	err := errs.Limit("materialized views lead through more than %d others", maxViewChain)
	if depth < maxViewChain {
		var target *watched[*Table]
		if target, err = c.load(tableKey{view.Target.Database, view.Target.Table}, depth+1); err == nil {
			*w = append(*w, target.watch...)
			return view.over(target.value)
		}
	}
	*w = append(*w, watchedPath{path: c.path}) // has no stamp, so the next look-up tries again
	view.unreadable = fmt.Errorf("the target of materialized view %s: %w", view, err)
	return view
}

func unknownTable(place place, key tableKey) error {
	if err := checkDatabase(place, key.database); err != nil {
		return err
	}
	var w watch
	known, err := place.tables(key.database, &w)
	if err != nil {
		return err
	}
	err = errs.Unknown("table", key.name, known)
	if hint := place.hint(key); hint != "" {
		return notFound{fmt.Errorf("%w (%s)", err, hint)}
	}
	databases, _ := place.databases(&w) // checkDatabase has reported any failure
	for _, database := range databases {
		if tables, _ := place.tables(database, &w); slices.Contains(tables, key.name) {
			return notFound{fmt.Errorf("unknown table %q in database %q; database %q has one", key.name, key.database, database)}
		}
	}
	return notFound{err}
}
