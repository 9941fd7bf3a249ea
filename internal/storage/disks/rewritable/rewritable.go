// Package rewritable reads an object disk of the kind plain_rewritable, which keeps nothing on the
// server's machine. Each directory has a random name, so that renaming it rewrites one object:
//
//	__meta/<random>/prefix.path   the directory's path from the disk's root, with a final slash
//	<random>/<file>               its files
//	__root/<file>                 the files of the disk's root
//
// Mere parents, such as store, have no name of their own.
package rewritable

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	metaFolder = "__meta"
	rootFolder = "__root"
	prefixFile = "prefix.path"
)

// IsDisk reports whether the objects of such a disk are in root.
func IsDisk(ctx context.Context, root vfs.Path) bool {
	_, err := root.Join(metaFolder).List(ctx) // Stat would have a store list root, which may be vast
	return err == nil
}

// Open returns the root of the disk whose objects are in root. It reads nothing yet.
func Open(root vfs.Path) vfs.Path {
	d := &disk{root: root, top: root.Base()}
	if !vfs.IsLocal(d.top) {
		d.top = "disk"
	}
	return vfs.Root(d).Join(d.top)
}

// A disk reads its directories again whenever one that is not a part's is the subject of Stat.
type disk struct {
	root   vfs.Path
	top    string // begins every name, so that a table that is the whole disk is named after its folder
	latest atomic.Pointer[folders]
}

func (d *disk) folders(ctx context.Context, fresh bool) (*folders, error) {
	last := d.latest.Load()
	if last == nil {
		last = &folders{}
	} else if !fresh {
		return last, nil
	}
	next, err := readFolders(ctx, d.root, last)
	if err == nil {
		d.latest.Store(next)
	}
	return next, err
}

// within returns a name from the disk's root.
func (d *disk) within(name string) (string, bool) {
	if name == d.top {
		return ".", true
	}
	return strings.CutPrefix(name, d.top+"/")
}

func (d *disk) missing(name string) error {
	return &fs.PathError{Op: "open", Path: d.Describe(name), Err: fs.ErrNotExist}
}

// find returns a directory, and where its files are: the zero Path if it is a mere parent.
func (d *disk) find(ctx context.Context, name string, fresh bool) (dir *directory, files vfs.Path, err error) {
	within, ok := d.within(name)
	if !ok {
		return nil, files, d.missing(name)
	}
	known, err := d.folders(ctx, fresh)
	if err != nil {
		return nil, files, err
	}
	switch dir = known.dirs[within]; {
	case dir == nil:
		return nil, files, d.missing(name)
	case len(dir.stored) > 1:
		return nil, files, errs.Corrupt("both %s and %s in %s claim to be %s", dir.stored[0], dir.stored[1], d.root, within)
	case len(dir.stored) == 1:
		files = d.root.Join(dir.stored[0])
	}
	return dir, files, nil
}

func (d *disk) object(ctx context.Context, name string) (vfs.Path, error) {
	_, files, err := d.find(ctx, path.Dir(name), false)
	if err == nil && files == (vfs.Path{}) {
		err = d.missing(name)
	}
	if err != nil {
		return files, err
	}
	return files.Join(path.Base(name)), nil
}

func (d *disk) Open(ctx context.Context, name string) (vfs.File, error) {
	object, err := d.object(ctx, name)
	if err != nil {
		return nil, err
	}
	return object.Open(ctx)
}

func (d *disk) OpenSized(ctx context.Context, name string, size int64) (vfs.File, error) {
	object, err := d.object(ctx, name)
	if err != nil {
		return nil, err
	}
	return object.OpenSized(ctx, size)
}

func (d *disk) Slow() bool { return d.root.Slow() }

func (d *disk) List(ctx context.Context, name string) ([]vfs.Entry, error) {
	return d.list(ctx, name, false)
}

func (d *disk) list(ctx context.Context, name string, fresh bool) (entries []vfs.Entry, err error) {
	dir, files, err := d.find(ctx, name, fresh)
	if err != nil {
		return nil, err
	}
	if files != (vfs.Path{}) {
		listed, err := files.List(ctx)
		if err != nil && !vfs.IsMissing(err) { // a store has no empty folders
			return nil, err
		}
		entries = append(entries, listed...)
	}
	for _, below := range dir.below {
		entries = append(entries, vfs.Entry{Name: below, Dir: true})
	}
	slices.SortFunc(entries, func(a, b vfs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func (d *disk) Stat(ctx context.Context, name string) (vfs.Info, error) {
	if _, _, err := d.find(ctx, name, false); vfs.IsMissing(err) {
		if info, err := d.statFile(ctx, name); !vfs.IsMissing(err) {
			return info, err
		}
	}
	entries, err := d.list(ctx, name, !isInPart(name))
	if vfs.IsMissing(err) && !isInPart(name) { // its directory may be new
		return d.statFile(ctx, name)
	}
	return vfs.Info{Dir: err == nil, Stamp: vfs.VersionStamp(0, fmt.Sprint(entries), time.Time{})}, err
}

func (d *disk) statFile(ctx context.Context, name string) (vfs.Info, error) {
	object, err := d.object(ctx, name)
	if err != nil {
		return vfs.Info{}, err
	}
	return object.Stat(ctx)
}

// isInPart reports a name whose directories cannot change, once its table's listing has shown it.
func isInPart(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/")[1:], func(element string) bool {
		_, ok := part.ParseEntry(vfs.Entry{Name: element, Dir: true}, false)
		return ok
	})
}

func (d *disk) ReadLink(_ context.Context, name string) (string, error) {
	return "", &fs.PathError{Op: "readlink", Path: d.Describe(name), Err: fs.ErrInvalid}
}

func (d *disk) Describe(name string) string {
	if within, ok := d.within(name); ok && within != "." {
		return d.root.Join(within).String()
	}
	return d.root.String()
}
