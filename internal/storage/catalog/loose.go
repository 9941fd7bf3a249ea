package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A loose place is table directories, or one part, without metadata.
type loose struct {
	dirs     map[tableKey]vfs.Path
	lonePart bool
}

// undeclared recognises a part, a table's directory, and a data directory without its metadata.
func (c *Catalog) undeclared(dir vfs.Path, entries []vfs.Entry) (place, error) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry vfs.Entry) bool { return entry.Name == name })
	}
	lonePart := has("columns.txt") || has("checksums.txt")
	switch {
	case lonePart || holdsParts(entries):
		key := tableKey{defaultDatabase, cmp.Or(c.loneTable, unescape(dir))}
		return &loose{map[tableKey]vfs.Path{key: dir}, lonePart}, nil
	case has("store") || has("data"):
		return c.withoutMetadata(dir)
	}
	return nil, nil
}

func holdsParts(entries []vfs.Entry) bool {
	return slices.ContainsFunc(entries, func(entry vfs.Entry) bool {
		_, isPart := parsePartName(entry, false)
		return isPart || entry.Name == formatFile
	})
}

func isTableDir(dir vfs.Path) bool {
	entries, err := dir.List()
	return err == nil && holdsParts(entries)
}

// withoutMetadata opens a tree of store and data folders, such as FREEZE leaves. It returns nil if
// there are no tables.
func (c *Catalog) withoutMetadata(root vfs.Path) (place, error) {
	if root.Join("data/metadata").IsDir() || root.Join("data/store").IsDir() {
		return nil, nil // data is itself the name of a data directory
	}
	// A metadata folder that held only a link is dropped by copies that keep neither.
	data := &dataDirectory{root: root}
	if _, found, _ := data.unclaimedDatabase(); found {
		return data, nil
	}
	stored, err := storeFolders(root)
	if err != nil {
		return nil, err
	}
	databases, err := foldersOf(root.Join("data"))
	if err != nil {
		return nil, err
	}
	dirs := map[tableKey]vfs.Path{}
	for _, database := range databases {
		entries, err := database.List()
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			link := database.Join(entry.Name)
			dir := link
			if id := linkedUUID(link); id != "" {
				dir = root.Join(storeName(id))
				stored = slices.DeleteFunc(stored, func(folder vfs.Path) bool { return folder == dir })
			}
			if !isLitter(entry) && isTableDir(dir) {
				dirs[tableKey{unescape(database), unescape(link)}] = dir
			}
		}
	}
	return c.looseTables(dirs, stored), nil
}

// tableDirectories opens those of folders that hold parts as the tables of one database.
func (c *Catalog) tableDirectories(folders []vfs.Path) place {
	return c.looseTables(map[tableKey]vfs.Path{}, folders)
}

// looseTables adds unnamed tables to dirs under their folders' names. It returns nil if there are none.
func (c *Catalog) looseTables(dirs map[tableKey]vfs.Path, unnamed []vfs.Path) place {
	for _, dir := range unnamed {
		if isTableDir(dir) {
			dirs[tableKey{defaultDatabase, unescape(dir)}] = dir
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	if len(dirs) == 1 && c.loneTable != "" {
		for key, dir := range dirs {
			return &loose{dirs: map[tableKey]vfs.Path{{key.database, c.loneTable}: dir}}
		}
	}
	return &loose{dirs: dirs}
}

func (l *loose) preferred() string { return "" }

func (l *loose) home() vfs.Path {
	for _, dir := range l.dirs {
		return homeAround(dir)
	}
	return vfs.Path{}
}

func (l *loose) databases(*watch) ([]string, error) {
	var names []string
	for key := range l.dirs {
		names = append(names, key.database)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (l *loose) tables(database string, _ *watch) ([]string, error) {
	var names []string
	for key := range l.dirs {
		if key.database == database {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (l *loose) locate(key tableKey, _ *watch) (source, bool, error) {
	dir, found := l.dirs[key]
	return source{key: key, dir: dir, lonePart: l.lonePart}, found, nil
}

func (l *loose) hint(tableKey) string {
	if len(l.dirs) == 1 {
		for key := range l.dirs {
			return loneHint(key.name)
		}
	}
	return "there is no metadata here, so tables are named after their folders"
}

func loneHint(name string) string {
	return fmt.Sprintf("the path holds one table, %q; the DSN key table gives it another name", name)
}
