package place

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A DetachedTable is a table directory that no query reads. Database is empty, and Name is the UUID,
// if no definition names it.
type DetachedTable struct {
	Database, Name, UUID string
	Definition           string // the path of its file
	Directory            string
}

// DetachedTables lists the tables that are detached for good, and the parts in store that belong to no table.
func (p *Place) DetachedTables() ([]DetachedTable, error) {
	var w vfs.Watch
	layout, err := p.detect(&w)
	d, ok := layout.(*dataDirectory)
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
			listed[d.root.Join(d.undefinedFolder(Key{database, name}, &w)).String()] = true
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
	dir, err := d.databaseDir(database, new(vfs.Watch))
	if err != nil {
		return nil
	}
	entries, _ := dir.List() // listing its tables reports any failure
	for _, entry := range entries {
		escaped, ok := strings.CutSuffix(entry.Name, detachedSuffix)
		if !ok {
			continue
		}
		key, file := Key{database, part.Unescape(escaped)}, dir.Join(escaped+sqlSuffix)
		definition, _ := readDefinition(file) // without it the table is still listed
		id, folder := uuidOf(definition), namedFolder(key)
		if id != "" {
			folder = storeName(id)
		}
		detached = append(detached, DetachedTable{database, key.Name, id, file.String(), d.root.Join(folder).String()})
	}
	return detached
}
