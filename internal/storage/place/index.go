package place

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A definitionIndex answers what takes every definition of a data directory or backup to know.
type definitionIndex struct {
	root        vfs.Path
	byUUID      map[string]Key
	refreshedBy map[Key]Key // the views that replace a table's rows at each refresh
}

// index passes over the definitions that cannot be read.
func (d *dataDirectory) index(ctx context.Context, w *vfs.Watch) *definitionIndex {
	if d.indexed != nil {
		return d.indexed
	}
	known := d.place.index.Load()
	if known == nil || known.Value.root != d.root || !known.Watch.Holds(ctx) {
		known = &vfs.Watched[*definitionIndex]{Value: &definitionIndex{d.root, map[string]Key{}, map[Key]Key{}}}
		databases, _ := d.definedDatabases(ctx, &known.Watch)
		var keys []Key
		for _, database := range databases {
			names, _ := d.definedTables(ctx, database, &known.Watch)
			for _, name := range names {
				keys = append(keys, Key{database, name})
			}
		}
		d.preloadDefinitions(ctx, keys)
		for _, key := range keys {
			if spec, found, _ := d.locateDefined(ctx, key, new(vfs.Watch)); found {
				known.Value.add(spec)
			}
		}
		keep(ctx, &d.place.index, known)
	}
	w.Merge(known.Watch)
	d.indexed = known.Value
	return d.indexed
}

func (d *dataDirectory) preloadDefinitions(ctx context.Context, keys []Key) {
	if d.root.Slow() {
		vfs.Preload(ctx, len(keys), func(i int) { _, _, _ = d.locateDefined(ctx, keys[i], new(vfs.Watch)) })
	}
}

func (x *definitionIndex) add(spec TableSpec) {
	if id := uuidOf(spec.Definition); id != "" {
		x.byUUID[id] = spec.Key
	}
	if !spec.InBackup {
		return
	}
	statement, _ := spec.Parse()
	view, ok := statement.(*parse.CreateView)
	if ok && view.Refresh != "" && !slices.Contains(strings.Fields(strings.ToUpper(view.Refresh)), "APPEND") {
		x.refreshedBy[Key{cmp.Or(view.To.Database, spec.Key.Database), cmp.Or(view.To.Table, spec.Key.Name)}] = spec.Key
	}
}
