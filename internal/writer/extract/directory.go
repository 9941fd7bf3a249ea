package extract

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/dump"
)

const (
	dirMode  = 0o755
	fileMode = 0o644
	// unfinishedStore becomes store once it has all rows. It is hidden, since the driver looks for parts in any other folder.
	unfinishedStore = ".unfinished"
	// syncsAtOnce lets the file system join their commits.
	syncsAtOnce = 32
)

// A directory is the target while it lies beside its place, under a name that says so.
type directory struct {
	root   folder
	target string
	ids    identities
}

func newDirectory(ctx context.Context, source *catalog.Catalog, target string) (*directory, error) {
	absolute, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return nil, fmt.Errorf("the folder that is to hold %s: %w", target, err)
	}
	absolute = filepath.Join(parent, filepath.Base(absolute))
	if _, err := os.Lstat(absolute); err == nil {
		return nil, fmt.Errorf("%s exists already, and extract makes only new directories", target)
	}
	switch inside, err := source.Encloses(ctx, parent); {
	case err != nil:
		return nil, err
	case inside:
		return nil, fmt.Errorf("%s lies in the source, which is only read", target)
	}
	root, err := os.MkdirTemp(parent, filepath.Base(absolute)+".incomplete-")
	if err != nil {
		return nil, err
	}
	return &directory{root: folder(root), target: absolute, ids: newIdentities()}, nil
}

func (d *directory) discard() error { return os.RemoveAll(string(d.root)) }

// folderOf returns the place for an object's rows.
func (d *directory) folderOf(o *dump.Object) folder {
	return d.root.below(unfinishedStore).below(placeInStore(d.ids.ofHolder(o)))
}

// finish writes the definitions once the rows are on the disk, so that no table shows without its rows.
func (d *directory) finish(ctx context.Context, schema *dump.Schema, s *server) error {
	if err := d.root.sync(ctx); err != nil {
		return err
	}
	if err := os.Rename(string(d.root.below(unfinishedStore)), string(d.root.below(store))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.writeDefinitions(schema, s); err != nil {
		return err
	}
	if err := d.root.sync(ctx); err != nil {
		return err
	}
	if err := os.Rename(string(d.root), d.target); err != nil { // which refuses a directory that has appeared meanwhile
		return err
	}
	return syncPath(filepath.Dir(d.target), true)
}

// A folder is a path in the directory. It is made when its first file is.
type folder string

func (f folder) below(name string) folder { return folder(filepath.Join(string(f), name)) }

// append adds to a file. It keeps none open, since a part may have thousands.
func (f folder) append(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return errs.Corrupt("%q cannot be the name of a file", name)
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	path := string(f.below(name))
	file, err := os.OpenFile(path, flags, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), dirMode); err == nil {
			file, err = os.OpenFile(path, flags, fileMode)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// create writes a new file. Names that differ only in case are one name in some file systems.
func (f folder) create(name string, data []byte) error {
	if _, err := os.Lstat(string(f.below(name))); err == nil {
		return fmt.Errorf("%s: %w", name, fs.ErrExist)
	}
	return f.append(name, data)
}

// keepOnly removes the folder's other entries.
func (f folder) keepOnly(names map[string]bool) error {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !names[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(string(f.below(entry.Name()))))
		}
	}
	return err
}

func (f folder) sync(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(syncsAtOnce)
	err := filepath.WalkDir(string(f), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() || entry.Type().IsRegular() {
			group.Go(func() error { return syncPath(path, entry.IsDir()) })
		}
		return errs.OfContext(ctx)
	})
	return errors.Join(err, group.Wait())
}

func syncPath(path string, isDir bool) error {
	flags := os.O_WRONLY
	if isDir {
		if flags = os.O_RDONLY; runtime.GOOS == "windows" { // which cannot sync one
			return nil
		}
	}
	file, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
