package place

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// This file opens paths that lie on object or encrypted disks, and are no data directories.

// maxDepth bounds how far below a disk's root, or a data directory, such a path is recognised.
const maxDepth = 10

// finderAround returns the finder of the data directory that dir lies in, or else of no server's disks.
func (p *Place) finderAround(ctx context.Context, dir vfs.Path) disks.Finder {
	at := dir
	for range maxDepth {
		if at.Join(serverconfig.Folder).IsDir(ctx) {
			return p.finder(at, p.recordIn(ctx, at, new(vfs.Watch)))
		}
		at = at.Parent()
	}
	return p.finder(dir, unrecorded)
}

// unwrapFile returns the path that gives the contents of a file which is a stub or encrypted, or else file.
func (p *Place) unwrapFile(ctx context.Context, file vfs.Path) (vfs.Path, error) {
	finder := p.finderAround(ctx, file.Parent())
	dir, err := finder.UnwrapFiles(ctx, finder.RootAround(ctx, file.Parent()), []string{file.Base()})
	return dir.Join(file.Base()), err
}

// unwrapDir is unwrapFile for the directory of a table or a part.
func (p *Place) unwrapDir(ctx context.Context, dir vfs.Path) (vfs.Path, error) {
	if !p.disks.ExpectsWrapping() {
		return dir, nil // if it is wrapped, its files say what to give
	}
	finder := p.finderAround(ctx, dir)
	return finder.Unwrap(ctx, finder.RootAround(ctx, dir), "")
}

// onDiskAbove returns the place of a path that a plain_rewritable disk above it has under another
// name, or else the path.
func (p *Place) onDiskAbove(ctx context.Context, path vfs.Path) vfs.Path {
	at, below := path.Parent(), path.Base()
	for range maxDepth {
		if root := p.disks.Mount(ctx, at); root != at {
			return root.Join(below)
		}
		at, below = at.Parent(), at.Base()+"/"+below
	}
	return path
}

// isWholeDisk reports whether the table's directory is the root of its disk.
func (f *Folders) isWholeDisk() bool { return f.policy.TableDisk && !f.spec.IsFrozen() }

func (f *Folders) wholeDisk(ctx context.Context) (disks.Root, error) {
	return f.finder.TableRoot(ctx, f.policy, f.spec.Stored.Database+"."+f.spec.Stored.Name)
}

func (f *Folders) directoryAsDisk(ctx context.Context, w *vfs.Watch) ([]Directory, error) {
	root, err := f.wholeDisk(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := w.List(ctx, root.Path)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	if !holdsParts(entries) {
		return nil, errs.Unsupported("it has table_disk = 1, but its disk holds no table; give the path or URL of that in the DSN, as in objects.%s=PATH", root.Name)
	}
	dir, err := f.finder.Unwrap(ctx, root, "")
	return []Directory{{Path: dir}}, err
}
