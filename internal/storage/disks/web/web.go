// Package web reads a disk of the kind web: static files on a server that cannot list them. Each
// directory of a table has a file .index, with a line for each entry:
//
//	all_1_1_0<TAB>1           a directory
//	count.txt<TAB>0<TAB>2     a file, and its size
package web

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	indexFile  = ".index"
	maxIndex   = 64 << 20
	maxEntries = 1 << 18 // that are cached
)

// HasIndex reports whether dir is a directory of such a disk.
func HasIndex(ctx context.Context, dir vfs.Path) bool { return dir.Join(indexFile).IsFile(ctx) }

// Open returns root with its directories listed by their indexes. It reads nothing yet.
func Open(root vfs.Path) vfs.Path {
	return root.Through(func(files vfs.FS) vfs.FS {
		return &disk{files, cache.New[string, *index](maxEntries, nil)}
	})
}

type disk struct {
	vfs.FS
	indexes *cache.LRU[string, *index]
}

type index struct {
	stamp   vfs.Stamp
	entries []vfs.Entry
	sizes   map[string]int64 // of the files
}

func (x *index) hasDir(name string) bool {
	_, isFile := x.sizes[name]
	_, found := slices.BinarySearchFunc(x.entries, name, func(entry vfs.Entry, name string) int { return strings.Compare(entry.Name, name) })
	return found && !isFile
}

func parseIndex(text string) (*index, bool) {
	x := &index{sizes: map[string]int64{}}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		name := path.Base(fields[0]) // a directory may end in a slash
		switch {
		case len(fields) >= 2 && fields[1] == "1":
		case len(fields) == 3 && fields[1] == "0":
			size, err := strconv.ParseUint(fields[2], 10, 63)
			if x.sizes[name] = int64(size); err != nil {
				return nil, false
			}
		default:
			return nil, false
		}
		x.entries = append(x.entries, vfs.Entry{Name: name, Dir: fields[1] == "1"})
	}
	slices.SortFunc(x.entries, func(a, b vfs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return x, true
}

// index returns a directory's index, which is read again if its stamp has changed.
func (d *disk) index(ctx context.Context, dir string) (*index, error) {
	file := vfs.At(d.FS, dir).Join(indexFile)
	info, err := file.Stat(ctx)
	if parent, known := d.indexes.Get(path.Dir(dir)); vfs.IsMissing(err) && known && parent.hasDir(path.Base(dir)) {
		return nil, errs.Corrupt("%s is missing", file)
	}
	if err != nil {
		return nil, err
	}
	if x, known := d.indexes.Get(dir); known && x.stamp.Proves(info.Stamp) {
		return x, nil
	}
	text, err := file.ReadFile(ctx, maxIndex)
	if err != nil {
		return nil, err
	}
	x, ok := parseIndex(string(text))
	if !ok {
		return nil, errs.Corrupt("%s is not the index of a web disk", file)
	}
	x.stamp = info.Stamp
	d.indexes.Put(dir, x, int64(1+len(x.entries)))
	return x, nil
}

// listedSize returns the size of a file that its directory's index has.
func (d *disk) listedSize(ctx context.Context, name string) (size int64, err error) {
	x, known := d.indexes.Get(path.Dir(name))
	if !known {
		if x, err = d.index(ctx, path.Dir(name)); err != nil {
			return 0, err
		}
	}
	size, listed := x.sizes[path.Base(name)]
	if !listed {
		return 0, &fs.PathError{Op: "open", Path: d.Describe(name), Err: fs.ErrNotExist}
	}
	return size, nil
}

func (d *disk) List(ctx context.Context, name string) ([]vfs.Entry, error) {
	x, err := d.index(ctx, name)
	if err != nil {
		return nil, err
	}
	return slices.Clone(x.entries), nil
}

func (d *disk) Stat(ctx context.Context, name string) (vfs.Info, error) {
	if _, err := d.listedSize(ctx, name); err == nil {
		info, err := d.FS.Stat(ctx, name)
		return info, d.explain(name, err)
	} else if !vfs.IsMissing(err) {
		return vfs.Info{}, err
	}
	x, err := d.index(ctx, name)
	if err != nil {
		return vfs.Info{}, err
	}
	return vfs.Info{Dir: true, Stamp: x.stamp}, nil
}

func (d *disk) Open(ctx context.Context, name string) (vfs.File, error) {
	size, err := d.listedSize(ctx, name)
	if err != nil {
		return nil, err
	}
	file, err := vfs.At(d.FS, name).OpenSized(ctx, size)
	return file, d.explain(name, err)
}

// explain keeps a lost file from passing for an optional one that was never there.
func (d *disk) explain(name string, err error) error {
	if vfs.IsMissing(err) {
		return errs.Corrupt("%s is missing, although %s lists it", d.Describe(name), indexFile)
	}
	return err
}
