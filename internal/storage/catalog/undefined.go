package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// definitions yields the tables of the databases that can be read.
func (d *dataDirectory) definitions(w *watch) iter.Seq[source] {
	return func(yield func(source) bool) {
		databases, _ := d.definedDatabases(w)
		for _, database := range databases {
			names, _ := d.definedTables(database, w)
			for _, name := range names {
				if src, found, _ := d.locateDefined(tableKey{database, name}, new(watch)); found && !yield(src) {
					return
				}
			}
		}
	}
}

// An ownership says which table each folder in the store of a data directory belongs to.
type ownership struct {
	root   vfs.Path
	byUUID map[string]tableKey
}

// owner returns the table whose definition has a UUID. The first call reads every definition.
func (d *dataDirectory) owner(id string, w *watch) (tableKey, bool) {
	known := d.catalog.owners.Load()
	if !d.ownersChecked && (known == nil || known.value.root != d.root || !known.watch.holds()) {
		known = &watched[ownership]{value: ownership{d.root, map[string]tableKey{}}}
		for src := range d.definitions(&known.watch) {
			known.value.byUUID[uuidOf(src.definition)] = src.key
		}
		d.catalog.owners.Store(known)
	}
	if !d.ownersChecked {
		w.merge(known.watch)
	}
	d.ownersChecked = true
	key, found := known.value.byUUID[strings.ToLower(id)]
	return key, found
}

// undefinedFolder returns the folder of a table that has parts under data/<database>/<table> but no
// definition, or "". The clickhouse-local and chDB of before 2024 left such tables.
func (d *dataDirectory) undefinedFolder(key tableKey, w *watch) string {
	folder := namedFolder(key)
	if _, err := w.stat(d.root.Join(folder).Parent()); err != nil {
		return ""
	}
	id := linkedUUID(d.root.Join(folder))
	if id != "" {
		folder = storeName(id)
	}
	if entries, _ := w.list(d.root.Join(folder)); !slices.ContainsFunc(entries, isPart) {
		return ""
	}
	// A table that is detached, or is being made or dropped, has a file such as t.sql.tmp_drop.
	if dir, err := d.databaseDir(key.database, w); err == nil {
		entries, _ := w.list(dir)
		if slices.ContainsFunc(entries, func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, part.Escape(key.name)+sqlSuffix) }) {
			return ""
		}
	}
	if id != "" && d.isClaimed(id, w) {
		return ""
	}
	return folder
}

// isClaimed reports whether a table has the UUID, or had it until it was dropped.
func (d *dataDirectory) isClaimed(id string, w *watch) bool {
	if _, owned := d.owner(id, w); owned {
		return true
	}
	dropped, _ := w.list(d.root.Join("metadata_dropped")) // a copy may lack it
	return slices.ContainsFunc(dropped, func(entry vfs.Entry) bool { return strings.Contains(entry.Name, id) })
}

// undefinedTables returns the tables of a database that have parts, and are not among the defined.
func (d *dataDirectory) undefinedTables(database string, defined []string, w *watch) (names []string) {
	entries, _ := w.list(d.root.Join("data/" + part.Escape(database))) // copies often lose the links
	for _, entry := range entries {
		name := part.Unescape(entry.Name)
		if _, has := slices.BinarySearch(defined, name); !has && !isLitter(entry) && d.undefinedFolder(tableKey{database, name}, w) != "" {
			names = append(names, name)
		}
	}
	return names
}

// A DetachedTable is a table directory that no query reads. Database is empty, and Name is the UUID,
// if no definition names it.
type DetachedTable struct {
	Database, Name, UUID string
	Definition           string // the path of its file
	Directory            string
}

// DetachedTables lists the tables that are detached for good, and the parts in store that belong to no table.
func (c *Catalog) DetachedTables() ([]DetachedTable, error) {
	var w watch
	place, err := c.detect(&w)
	d, ok := place.(*dataDirectory)
	if err != nil || !ok || d.inBackup {
		return nil, err
	}
	databases, err := d.databases(&w)
	if err != nil {
		return nil, err
	}
	var detached []DetachedTable
	listed := map[string]bool{} // the folders of those, and of the tables that go by their links
	for _, database := range databases {
		for _, table := range d.detachedIn(database) {
			detached, listed[table.Directory] = append(detached, table), true
		}
		defined, _ := d.definedTables(database, &w)
		for _, name := range d.undefinedTables(database, defined, &w) {
			listed[d.root.Join(d.undefinedFolder(tableKey{database, name}, &w)).String()] = true
		}
	}
	folders, err := storeFolders(d.root)
	for _, folder := range folders {
		if listed[folder.String()] || d.isClaimed(folder.Base(), &w) {
			continue
		}
		if entries, _ := folder.List(); slices.ContainsFunc(entries, isPart) {
			detached = append(detached, DetachedTable{Name: folder.Base(), UUID: folder.Base(), Directory: folder.String()})
		}
	}
	return detached, err
}

func (d *dataDirectory) detachedIn(database string) (detached []DetachedTable) {
	dir, err := d.databaseDir(database, new(watch))
	if err != nil {
		return nil
	}
	entries, _ := dir.List() // listing its tables reports any failure
	for _, entry := range entries {
		escaped, ok := strings.CutSuffix(entry.Name, detachedSuffix)
		if !ok {
			continue
		}
		key, file := tableKey{database, part.Unescape(escaped)}, dir.Join(escaped+sqlSuffix)
		definition, _ := readDefinition(file) // without it the table is still listed
		id, folder := uuidOf(definition), namedFolder(key)
		if id != "" {
			folder = storeName(id)
		}
		detached = append(detached, DetachedTable{database, key.name, id, file.String(), d.root.Join(folder).String()})
	}
	return detached
}
