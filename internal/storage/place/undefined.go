package place

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// undefinedFolder returns the folder of a table that has parts under data/<database>/<table> but no
// definition, or "". Older releases of clickhouse-local and chDB left such tables.
func (d *dataDirectory) undefinedFolder(ctx context.Context, key Key, w *vfs.Watch) string {
	folder := namedFolder(key)
	if _, err := w.Stat(ctx, d.root.Join(folder).Parent()); err != nil {
		return ""
	}
	id := linkedUUID(ctx, d.root.Join(folder))
	if id != "" {
		folder = storeName(id)
	}
	if entries, _ := w.List(ctx, d.root.Join(folder)); !slices.ContainsFunc(entries, isPart) {
		return ""
	}
	// A table that is detached, or is being made or dropped, has a file such as t.sql.tmp_drop.
	if dir, err := d.databaseDir(ctx, key.Database, w); err == nil {
		entries, _ := w.List(ctx, dir)
		if slices.ContainsFunc(entries, func(e vfs.Entry) bool { return strings.HasPrefix(e.Name, part.Escape(key.Name)+sqlSuffix) }) {
			return ""
		}
	}
	if id != "" && d.isClaimed(ctx, id, w) {
		return ""
	}
	return folder
}

// isClaimed reports whether a table has the UUID, or had it until it was dropped.
func (d *dataDirectory) isClaimed(ctx context.Context, id string, w *vfs.Watch) bool {
	if _, owned := d.index(ctx, w).byUUID[strings.ToLower(id)]; owned {
		return true
	}
	dropped, _ := w.List(ctx, d.root.Join("metadata_dropped")) // a copy may lack it
	return slices.ContainsFunc(dropped, func(entry vfs.Entry) bool { return strings.Contains(entry.Name, id) })
}

// undefinedTables returns the tables of a database that have parts, and are not among the defined.
func (d *dataDirectory) undefinedTables(ctx context.Context, database string, defined []string, w *vfs.Watch) (names []string) {
	entries, _ := w.List(ctx, d.root.Join("data/"+part.Escape(database))) // copies often lose the links
	for _, entry := range entries {
		name := part.Unescape(entry.Name)
		if _, has := slices.BinarySearch(defined, name); !has && !entry.IsJunk() && d.undefinedFolder(ctx, Key{database, name}, w) != "" {
			names = append(names, name)
		}
	}
	return names
}
