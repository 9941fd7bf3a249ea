package vfs

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
)

// PathIn returns the place of name in fsys. An empty name is the top directory.
func (s *System) PathIn(fsys fs.FS, name string) (Path, error) {
	_, embedded := fsys.(embed.FS)
	return Root(&ioFS{s, fsys, embedded}).Resolve(name)
}

// Resolve returns the place of a name that the user wrote, from the top of the file system that p
// is in. Paths from separate calls of PathIn are never equal, but these can be.
func (p Path) Resolve(name string) (Path, error) {
	clean := path.Clean(name)
	if !fs.ValidPath(clean) {
		return Path{}, fmt.Errorf("path %q is not valid in an fs.FS, where paths are relative and stay below the top", name)
	}
	return Path{p.fs, clean}, nil
}

// ExactTime is the Sys of a FileInfo whose time changes with each change of the file, or of the directory's entries.
type ExactTime struct{}

type ioFS struct {
	system    *System
	fsys      fs.FS
	immutable bool
}

func (f *ioFS) Open(_ context.Context, name string) (File, error) {
	f.system.enter()
	defer f.system.leave()
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	return f.system.adopt(name, file, func() (fs.File, error) { return f.fsys.Open(name) })
}

func (f *ioFS) List(_ context.Context, name string) ([]Entry, error) {
	f.system.enter()
	defer f.system.leave()
	listed, err := fs.ReadDir(f.fsys, name)
	return entriesOf(listed), err
}

func (f *ioFS) Stat(_ context.Context, name string) (Info, error) {
	f.system.enter()
	defer f.system.leave()
	stat, err := fs.Stat(f.fsys, name)
	if err != nil {
		return Info{}, err
	}
	info := infoOf(stat)
	switch {
	case f.immutable:
		info.Stamp = immutable
	case stat.Sys() == ExactTime{}:
		info.Stamp.settled = true
	case info.Dir && info.Stamp.inode == 0:
		info.Stamp = Stamp{} // only a real directory's time is sure to follow its entries
	}
	return info, nil
}

func (f *ioFS) ReadLink(_ context.Context, name string) (string, error) {
	return fs.ReadLink(f.fsys, name)
}

func (f *ioFS) Describe(name string) string { return name }

func (*ioFS) Slow() bool { return false }
