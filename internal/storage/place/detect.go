package place

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/toolbackup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A layout is one way of laying out databases and tables. It is found anew for every look-up that
// the caches cannot answer. Its methods add what they read to a watch.
type layout interface {
	databases(ctx context.Context, w *vfs.Watch) ([]string, error)
	tables(ctx context.Context, database string, w *vfs.Watch) ([]string, error)
	locate(ctx context.Context, key Key, w *vfs.Watch) (spec TableSpec, found bool, err error)
	// preferred returns the database that the opened path points into, if any.
	preferred() string
	// home returns the data directory of the server that wrote the place, if there is one.
	home() vfs.Path
	// hint may say why a table was not found.
	hint(ctx context.Context, key Key) string
}

// Bounds on the search below a path that is too high.
const (
	maxWrappers = 6   // folders that hold nothing but one folder
	maxChildren = 256 // that are each looked into
)

// detect finds the layout that the opened path stands for now.
func (p *Place) detect(ctx context.Context, w *vfs.Watch) (layout, error) {
	if p.closed.Load() {
		return nil, fs.ErrClosed
	}
	if p.several != nil {
		return p.detectEach(ctx, w)
	}
	if found, err := p.withinCluster(ctx, w); found != nil || err != nil {
		return found, err
	}
	dir := p.path
	info, err := dir.Stat(ctx)
	if vfs.IsMissing(err) {
		dir = p.onDiskAbove(ctx, dir)
		info, err = dir.Stat(ctx)
	}
	if vfs.IsMissing(err) {
		return nil, fmt.Errorf("%s: %w", dir, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	if !info.Dir && (dir.Base() == backup.ListFile || dir.Base() == toolbackup.ListFile) {
		dir = dir.Parent()
	} else if !info.Dir {
		if dir, err = p.mounts.archive(ctx, dir, w); err != nil {
			return nil, err
		}
	}
	if found, err := p.declared(ctx, dir, w); found != nil || err != nil {
		return found, err
	}
	if found, err := p.enclosing(ctx, dir, w); found != nil || err != nil {
		return found, err
	}
	return p.search(ctx, p.disks.Mount(ctx, dir), w)
}

// declared recognises a backup or a data directory without listing it.
func (p *Place) declared(ctx context.Context, dir vfs.Path, w *vfs.Watch) (layout, error) {
	switch info, err := dir.Join(backup.ListFile).Stat(ctx); {
	case err == nil && !info.Dir:
		return p.openBackup(ctx, dir, w)
	case err != nil && !vfs.IsMissing(err):
		return nil, fmt.Errorf("%s cannot be read: %w", dir, err)
	}
	switch info, err := dir.Join("metadata").Stat(ctx); {
	case err == nil && info.Dir && (dir.Join("store").IsDir(ctx) || dir.Join("data").IsDir(ctx)):
		return p.dataDirectoryAt(ctx, dir, w), nil
	case dir.Join(toolbackup.ListFile).IsFile(ctx) && (err == nil || dir.Slow()): // a web server shows no folders
		return p.openToolBackup(ctx, dir, w)
	case err == nil && info.Dir:
		return p.dataDirectoryAt(ctx, dir, w), toolbackup.CheckNotOne(ctx, dir)
	case err != nil && !vfs.IsMissing(err):
		return nil, fmt.Errorf("%s cannot be read: %w", dir, err)
	case dir.Join(serverconfig.Folder).IsDir(ctx) && p.recordIn(ctx, dir, w).DatabaseDisk != "":
		return p.dataDirectoryAt(ctx, dir, w), nil
	}
	return nil, nil
}

// search recognises any place at dir or, where that is unambiguous, below it.
func (p *Place) search(ctx context.Context, top vfs.Path, w *vfs.Watch) (layout, error) {
	dir := top
	for range maxWrappers {
		entries, err := w.List(ctx, dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, vfs.Entry.IsJunk)
		if found, err := p.undeclared(ctx, dir, entries, w); found != nil || err != nil {
			return found, err
		}
		if len(entries) == 0 && dir == top {
			return nil, fmt.Errorf("%s is empty, and so is no ClickHouse data directory", top)
		}
		folders := dir.FoldersAmong(ctx, entries)
		if found, err := p.amongChildren(ctx, dir, folders, w); found != nil || err != nil {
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
func (p *Place) amongChildren(ctx context.Context, dir vfs.Path, folders []vfs.Path, w *vfs.Watch) (layout, error) {
	var roots []vfs.Path
	var names []string
	children := folders[:min(len(folders), maxChildren)]
	vfs.PreloadListings(ctx, children)
	for _, folder := range children {
		if folder.Join(backup.ListFile).IsFile(ctx) || folder.Join("metadata").IsDir(ctx) || folder.Join("store").IsDir(ctx) {
			roots, names = append(roots, folder), append(names, folder.Base())
		}
	}
	switch len(roots) {
	case 0:
		return p.tableDirectories(ctx, folders, w)
	case 1:
		if found, err := p.declared(ctx, roots[0], w); found != nil || err != nil {
			return found, err
		}
		return p.withoutMetadata(ctx, roots[0], w)
	}
	return nil, fmt.Errorf("%s holds several data directories or backups; open one of them: %s", dir, strings.Join(names, ", "))
}

// enclosing recognises a path that is too low: one within the metadata, store or data folder of a
// data directory or backup.
func (p *Place) enclosing(ctx context.Context, dir vfs.Path, w *vfs.Watch) (layout, error) {
	const tableDepth = 3 // store/<prefix>/<uuid> and data/<database>/<table>
	branch := dir
	for depth := 1; depth <= tableDepth; depth, branch = depth+1, branch.Parent() {
		if !slices.Contains([]string{"metadata", "store", "data"}, branch.Base()) {
			continue
		}
		found, err := p.declared(ctx, branch.Parent(), w)
		if err != nil {
			return nil, err
		}
		if data, ok := found.(*dataDirectory); ok {
			if depth == tableDepth {
				return data.narrowTo(ctx, dir, branch.Base(), p.loneTable)
			}
			if isTableDir(ctx, dir) || dir.Join("columns.txt").IsFile(ctx) {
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

// storeFolders returns every store/<prefix>/<uuid> under root.
func storeFolders(ctx context.Context, root vfs.Path) ([]vfs.Path, error) {
	prefixes, err := root.Join("store").Folders(ctx)
	if err != nil {
		return nil, err
	}
	vfs.PreloadListings(ctx, prefixes)
	var all []vfs.Path
	for _, prefix := range prefixes {
		folders, err := prefix.Folders(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, folders...)
	}
	vfs.PreloadListings(ctx, all) // for the caller
	return all, nil
}
