package place

import (
	"context"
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
func (p *Place) DetachedTables(ctx context.Context) ([]DetachedTable, error) {
	var w vfs.Watch
	layout, err := p.detect(ctx, &w)
	d, ok := layout.(*dataDirectory)
	if err != nil || !ok || d.inBackup {
		return nil, err
	}
	databases, err := d.databases(ctx, &w)
	if err != nil {
		return nil, err
	}
	var detached []DetachedTable
	listed := map[string]bool{} // the folders of those, and of the tables that go by their links
	for _, database := range databases {
		for _, table := range d.detachedIn(ctx, database) {
			detached, listed[table.Directory] = append(detached, table), true
		}
		defined, _ := d.definedTables(ctx, database, &w)
		for _, name := range d.undefinedTables(ctx, database, defined, &w) {
			listed[d.root.Join(d.undefinedFolder(ctx, Key{database, name}, &w)).String()] = true
		}
	}
	folders, err := storeFolders(ctx, d.root)
	for _, folder := range folders {
		if listed[folder.String()] || d.isClaimed(ctx, folder.Base(), &w) {
			continue
		}
		if entries, _ := folder.List(ctx); slices.ContainsFunc(entries, isPart) {
			detached = append(detached, DetachedTable{Name: folder.Base(), UUID: folder.Base(), Directory: folder.String()})
		}
	}
	return detached, err
}

func (d *dataDirectory) detachedIn(ctx context.Context, database string) (detached []DetachedTable) {
	dir, err := d.databaseDir(ctx, database, new(vfs.Watch))
	if err != nil {
		return nil
	}
	entries, _ := dir.List(ctx) // listing its tables reports any failure
	for _, entry := range entries {
		escaped, ok := strings.CutSuffix(entry.Name, detachedSuffix)
		if !ok {
			continue
		}
		key, file := Key{database, part.Unescape(escaped)}, dir.Join(escaped+sqlSuffix)
		definition, _ := readDefinition(ctx, file) // without it the table is still listed
		id, folder := uuidOf(definition), namedFolder(key)
		if id != "" {
			folder = storeName(id)
		}
		detached = append(detached, DetachedTable{database, key.Name, id, file.String(), d.root.Join(folder).String()})
	}
	return detached
}
