package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A definitionIndex answers what takes every definition of a data directory or backup to know.
type definitionIndex struct {
	root        vfs.Path
	byUUID      map[string]tableKey
	refreshedBy map[tableKey]tableKey // the views that replace a table's rows at each refresh
}

// index passes over the definitions that cannot be read.
func (d *dataDirectory) index(w *watch) *definitionIndex {
	if d.indexed != nil {
		return d.indexed
	}
	known := d.catalog.index.Load()
	if known == nil || known.value.root != d.root || !known.watch.holds() {
		known = &watched[*definitionIndex]{value: &definitionIndex{d.root, map[string]tableKey{}, map[tableKey]tableKey{}}}
		databases, _ := d.definedDatabases(&known.watch)
		for _, database := range databases {
			names, _ := d.definedTables(database, &known.watch)
			for _, name := range names {
				if src, found, _ := d.locateDefined(tableKey{database, name}, new(watch)); found {
					known.value.add(src)
				}
			}
		}
		d.catalog.index.Store(known)
	}
	w.merge(known.watch)
	d.indexed = known.value
	return d.indexed
}

func (x *definitionIndex) add(src source) {
	if id := uuidOf(src.definition); id != "" {
		x.byUUID[id] = src.key
	}
	if !src.inBackup {
		return
	}
	statement, _ := parseDefinition(src)
	view, ok := statement.(*parse.CreateView)
	if ok && view.Refresh != "" && !slices.Contains(strings.Fields(strings.ToUpper(view.Refresh)), "APPEND") {
		x.refreshedBy[tableKey{cmp.Or(view.To.Database, src.key.database), cmp.Or(view.To.Table, src.key.name)}] = src.key
	}
}
