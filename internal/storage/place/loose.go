package place

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/toolbackup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A loose layout is table directories, or one part, with no definitions among them. Those of a
// FREEZE may be in the data directory around it, and the user may supply any.
type loose struct {
	sources map[Key]TableSpec
	around  vfs.Path // the data directory that they lie in, if any
}

// A looseTable is a directory of parts, and the name that its path gives it.
type looseTable struct {
	key Key
	dir vfs.Path
}

// undeclared recognises a part, a table's directory, and a data directory without its metadata.
func (p *Place) undeclared(ctx context.Context, dir vfs.Path, entries []vfs.Entry, w *vfs.Watch) (layout, error) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry vfs.Entry) bool { return entry.Name == name })
	}
	lonePart := has("columns.txt") || has("checksums.txt")
	switch {
	case lonePart || holdsParts(entries):
		return p.openLoose(ctx, []looseTable{{Key{defaultDatabase, unescape(dir)}, dir}}, lonePart, w)
	case has("store") || has("data"):
		return p.withoutMetadata(ctx, dir, w)
	case has(toolbackup.ListFile) && (has(freezeFolder) || len(entries) == 1):
		return p.openToolBackup(ctx, dir, w)
	}
	return nil, nil
}

func holdsParts(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(entry vfs.Entry) bool { return isPart(entry) || entry.Name == formatFile })
}

func isTableDir(ctx context.Context, dir vfs.Path) bool {
	entries, err := dir.List(ctx)
	return err == nil && holdsParts(entries)
}

// withoutMetadata opens a tree of store and data folders, such as FREEZE leaves. It returns nil if
// there are no tables.
func (p *Place) withoutMetadata(ctx context.Context, root vfs.Path, w *vfs.Watch) (layout, error) {
	if root.Join("data/metadata").IsDir(ctx) || root.Join("data/store").IsDir(ctx) {
		return nil, nil // data is itself the name of a data directory
	}
	// A metadata folder that held only a link is dropped by copies that keep neither.
	data := &dataDirectory{place: p, root: root, server: unrecorded}
	if _, found, _ := data.unclaimedDatabase(ctx); found {
		return p.dataDirectoryAt(ctx, root, w), nil
	}
	tables, err := tablesUnder(ctx, root, root)
	if err != nil {
		return nil, err
	}
	if dataDir, freeze := splitFreeze(root); freeze != "" { // a table may have been frozen wholly on other disks
		dataDir = disks.DataDirAround(ctx, dataDir)
		for _, disk := range p.finder(dataDir, p.recordIn(ctx, dataDir, w)).Roots(ctx, disks.Policy{}, w) {
			others, err := tablesUnder(ctx, disk.Path.Join(freeze), root)
			if err != nil && !disk.Unrelated {
				return nil, err
			}
			tables = append(tables, slices.DeleteFunc(others, func(other looseTable) bool { return slices.Contains(tables, other) })...)
		}
	}
	return p.openLoose(ctx, tables, false, w)
}

// tablesUnder finds the table directories in the store and data folders of root. It gives their
// paths as if they were under onto.
func tablesUnder(ctx context.Context, root, onto vfs.Path) (tables []looseTable, err error) {
	stored, err := storeFolders(ctx, root)
	if err != nil {
		return nil, err
	}
	databases, err := root.Join("data").Folders(ctx)
	if err != nil {
		return nil, err
	}
	add := func(key Key, dir vfs.Path) {
		if isTableDir(ctx, dir) {
			tables = append(tables, looseTable{key, onto.Join(tableFolder(dir))})
		}
	}
	for _, database := range databases {
		entries, err := database.List(ctx)
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
			link := database.Join(entry.Name)
			dir := link
			if id := linkedUUID(ctx, link); id != "" {
				dir = root.Join(storeName(id))
				stored = slices.DeleteFunc(stored, func(folder vfs.Path) bool { return folder == dir })
			}
			add(Key{unescape(database), unescape(link)}, dir)
		}
	}
	for _, dir := range stored {
		add(Key{defaultDatabase, unescape(dir)}, dir)
	}
	return tables, nil
}

// tableFolder returns the last three elements of a path, as in store/<prefix>/<uuid>.
func tableFolder(dir vfs.Path) string {
	return dir.Parent().Parent().Base() + "/" + dir.Parent().Base() + "/" + dir.Base()
}

// tableDirectories opens those of folders that hold parts as the tables of one database.
func (p *Place) tableDirectories(ctx context.Context, folders []vfs.Path, w *vfs.Watch) (layout, error) {
	var tables []looseTable
	for _, dir := range folders {
		if isTableDir(ctx, dir) {
			tables = append(tables, looseTable{Key{defaultDatabase, unescape(dir)}, dir})
		}
	}
	return p.openLoose(ctx, tables, false, w)
}

// openLoose finds what definitions there are for some tables. It returns nil if there are no tables.
func (p *Place) openLoose(ctx context.Context, tables []looseTable, lonePart bool, w *vfs.Watch) (layout, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	supplied, err := p.readSchema(ctx, w)
	if err != nil {
		return nil, err
	}
	l := &loose{map[Key]TableSpec{}, homeAround(ctx, tables[0].dir)}
	var around *dataDirectory
	for _, table := range tables {
		spec := p.looseSource(ctx, table, lonePart, w)
		if spec.freeze != "" {
			if around == nil {
				around = p.dataDirectoryAt(ctx, spec.root, w)
			}
			spec = around.defineFrozen(ctx, spec, table.dir, w)
		}
		if len(tables) == 1 {
			spec.Key.Name = cmp.Or(p.loneTable, spec.Key.Name)
		}
		create := supplied.define(&spec, table.dir.Base(), len(tables) == 1)
		if create != nil && isUUID(spec.Key.Name) && create.Name.Table != "_" {
			spec.Key = Key{cmp.Or(create.Name.Database, defaultDatabase), create.Name.Table}
		}
		if _, taken := l.sources[spec.Key]; taken {
			spec.Key = table.key
		}
		l.sources[spec.Key] = spec
	}
	return l, nil
}

// looseSource describes a table without a definition. One whose path shows it to be on a server's
// disk may have more parts on the others.
func (p *Place) looseSource(ctx context.Context, table looseTable, lonePart bool, w *vfs.Watch) TableSpec {
	spec := TableSpec{Key: table.key, Stored: table.key, Server: unrecorded}
	branch := table.dir.Parent().Parent()
	if lonePart || branch.Base() != "store" && branch.Base() != "data" {
		spec.Dir, spec.LonePart = table.dir, lonePart
		return spec
	}
	spec.root, spec.freeze = splitFreeze(branch.Parent())
	spec.root = disks.DataDirAround(ctx, spec.root)
	spec.folder, spec.Server = tableFolder(table.dir), p.recordIn(ctx, spec.root, w)
	return spec
}

func (l *loose) preferred() string { return "" }
func (l *loose) home() vfs.Path    { return l.around }

func (l *loose) databases(context.Context, *vfs.Watch) ([]string, error) {
	var names []string
	for key := range l.sources {
		names = append(names, key.Database)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (l *loose) tables(ctx context.Context, database string, _ *vfs.Watch) ([]string, error) {
	var names []string
	for key := range l.sources {
		if key.Database == database {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (l *loose) locate(ctx context.Context, key Key, _ *vfs.Watch) (TableSpec, bool, error) {
	spec, found := l.sources[key]
	return spec, found, nil
}

func (l *loose) hint(context.Context, Key) string {
	keys := slices.Collect(maps.Keys(l.sources))
	switch {
	case len(keys) == 1:
		return loneHint(keys[0].Name)
	case slices.ContainsFunc(keys, func(key Key) bool { return !l.sources[key].Defined() }):
		return "tables without a definition are named after their folders"
	}
	return ""
}

func loneHint(name string) string {
	return fmt.Sprintf("the path holds one table, %q; the DSN key table gives it another name", name)
}
