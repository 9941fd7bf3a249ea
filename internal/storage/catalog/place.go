package catalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A place is one way of laying out databases and tables. It is found anew for every look-up that
// the caches cannot answer. Its methods add what they read to a watch.
type place interface {
	databases(w *watch) ([]string, error)
	tables(database string, w *watch) ([]string, error)
	locate(key tableKey, w *watch) (src source, found bool, err error)
	// preferred returns the database that the opened path points into, if any.
	preferred() string
	// home returns the data directory of the server that wrote the place, if there is one.
	home() vfs.Path
	// hint may say why a table was not found.
	hint(key tableKey) string
}

// A source is all that a table is built from: equal sources give equal tables.
type source struct {
	key    tableKey // as the user knows it
	stored tableKey // as its directories are named

	file       vfs.Path // of the definition, if there is one
	definition string   // the whole of that file
	supplied   int      // if the user gave the file, which of its tables this is, from 1

	// The parts are under root, unless dir is set.
	root   vfs.Path // of the data directory or backup
	server *serverconfig.Config
	folder string // the table's directory below each disk's root; empty if the definition says
	freeze string // shadow/<name>, for the parts that a FREEZE put there

	inBackup    bool
	refreshedBy tableKey // the view that is the reason why a backup has none of the table's parts
	replicas    vfs.Path // in a BACKUP ON CLUSTER, the folder of root and the shard's other hosts
	oneReplica  bool     // the user chose root among those
	sharded     bool     // other shards have the table too

	dir      vfs.Path // of a table or part on its own
	lonePart bool
}

func (s source) defined() bool { return s.file != vfs.Path{} }

// followsTable reports whether the definition is the one that the table's mutations lead to.
func (s source) followsTable() bool { return s.defined() && s.supplied == 0 }

// mayLackMutations reports whether the parts and the definition may have been apart for any length of time.
func (s source) mayLackMutations() bool { return s.freeze != "" || s.supplied > 0 }

// Bounds on the search below a path that is too high.
const (
	maxWrappers = 6   // folders that hold nothing but one folder
	maxChildren = 256 // that are each looked into
)

// detect finds the place that the opened path stands for now.
func (c *Catalog) detect(w *watch) (place, error) {
	if c.closed.Load() {
		return nil, fs.ErrClosed
	}
	if found, err := c.withinCluster(w); found != nil || err != nil {
		return found, err
	}
	dir := c.path
	info, err := dir.Stat()
	if vfs.IsMissing(err) {
		return nil, fmt.Errorf("%s: %w", dir, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	if !info.Dir && dir.Base() == backup.ListFile {
		dir = dir.Parent()
	} else if !info.Dir {
		if dir, err = c.mounts.archive(dir, w); err != nil {
			return nil, err
		}
	}
	if found, err := c.declared(dir, w); found != nil || err != nil {
		return found, err
	}
	if found, err := c.enclosing(dir, w); found != nil || err != nil {
		return found, err
	}
	return c.search(dir, w)
}

// declared recognises a backup or a data directory without listing it.
func (c *Catalog) declared(dir vfs.Path, w *watch) (place, error) {
	switch info, err := dir.Join(backup.ListFile).Stat(); {
	case err == nil && !info.Dir:
		return c.openBackup(dir, w)
	case err != nil && !vfs.IsMissing(err):
		return nil, fmt.Errorf("%s cannot be read: %w", dir, err)
	}
	switch info, err := dir.Join("metadata").Stat(); {
	case err == nil && info.Dir:
		return c.dataDirectoryAt(dir, w), checkNotToolBackup(dir)
	case err != nil && !vfs.IsMissing(err):
		return nil, fmt.Errorf("%s cannot be read: %w", dir, err)
	case dir.Join(serverconfig.Folder).IsDir() && c.recordIn(dir, w).DatabaseDisk != "":
		return c.dataDirectoryAt(dir, w), nil
	}
	return nil, nil
}

// search recognises any place at dir or, where that is unambiguous, below it.
func (c *Catalog) search(top vfs.Path, w *watch) (place, error) {
	dir := top
	for range maxWrappers {
		entries, err := w.list(dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, isLitter)
		if found, err := c.undeclared(dir, entries, w); found != nil || err != nil {
			return found, err
		}
		if len(entries) == 0 && dir == top {
			return nil, fmt.Errorf("%s is empty, and so is no ClickHouse data directory", top)
		}
		folders := subdirectories(dir, entries)
		if found, err := c.amongChildren(dir, folders, w); found != nil || err != nil {
			return found, err
		}
		if len(folders) != 1 {
			break
		}
		dir = folders[0]
	}
	return nil, fmt.Errorf("%s is no ClickHouse data directory: it has no metadata folder, %s file or parts", top, backup.ListFile)
}

// amongChildren opens the one data directory or backup in dir, or else its table directories.
func (c *Catalog) amongChildren(dir vfs.Path, folders []vfs.Path, w *watch) (place, error) {
	var roots []vfs.Path
	var names []string
	for _, folder := range folders[:min(len(folders), maxChildren)] {
		if folder.Join(backup.ListFile).IsFile() || folder.Join("metadata").IsDir() || folder.Join("store").IsDir() {
			roots, names = append(roots, folder), append(names, folder.Base())
		}
	}
	switch len(roots) {
	case 0:
		return c.tableDirectories(folders, w)
	case 1:
		if found, err := c.declared(roots[0], w); found != nil || err != nil {
			return found, err
		}
		return c.withoutMetadata(roots[0], w)
	}
	return nil, fmt.Errorf("%s holds several data directories or backups; open one of them: %s", dir, strings.Join(names, ", "))
}

// enclosing recognises a path that is too low: one within the metadata, store or data folder of a
// data directory or backup.
func (c *Catalog) enclosing(dir vfs.Path, w *watch) (place, error) {
	const tableDepth = 3 // store/<prefix>/<uuid> and data/<database>/<table>
	branch := dir
	for depth := 1; depth <= tableDepth; depth, branch = depth+1, branch.Parent() {
		if !slices.Contains([]string{"metadata", "store", "data"}, branch.Base()) {
			continue
		}
		found, err := c.declared(branch.Parent(), w)
		if err != nil {
			return nil, err
		}
		if data, ok := found.(*dataDirectory); ok {
			if depth == tableDepth {
				return data.narrowTo(dir, branch.Base(), c.loneTable)
			}
			if isTableDir(dir) || dir.Join("columns.txt").IsFile() {
				break // the names of the folders around it are a coincidence
			}
			if depth == 2 && branch.Base() != "store" {
				data.entered = unescape(dir)
			}
			return data, nil
		}
	}
	return nil, nil
}

// isLitter reports what file managers, archivers and file systems add to folders.
func isLitter(entry vfs.Entry) bool {
	return strings.HasPrefix(entry.Name, ".") || entry.Name == "lost+found" || entry.Name == "__MACOSX"
}

func subdirectories(dir vfs.Path, entries []vfs.Entry) []vfs.Path {
	var folders []vfs.Path
	for _, entry := range entries {
		if path := dir.Join(entry.Name); !isLitter(entry) && (entry.Dir || entry.Link && path.IsDir()) {
			folders = append(folders, path)
		}
	}
	return folders
}

// foldersOf returns the directories in dir, which need not exist.
func foldersOf(dir vfs.Path) ([]vfs.Path, error) {
	entries, err := dir.List()
	if err != nil && !vfs.IsMissing(err) && !dir.IsFile() {
		return nil, err
	}
	return subdirectories(dir, entries), nil
}

// storeFolders returns every store/<prefix>/<uuid> under root.
func storeFolders(root vfs.Path) ([]vfs.Path, error) {
	prefixes, err := foldersOf(root.Join("store"))
	if err != nil {
		return nil, err
	}
	var all []vfs.Path
	for _, prefix := range prefixes {
		folders, err := foldersOf(prefix)
		if err != nil {
			return nil, err
		}
		all = append(all, folders...)
	}
	return all, nil
}
