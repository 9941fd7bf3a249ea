package vfs

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A Path names a file or directory of an [FS]. Paths are comparable.
type Path struct {
	fs   FS
	name string
}

// Root returns the top directory of fsys.
func Root(fsys FS) Path { return Path{fsys, "."} }

// At returns the place of a name that fsys has been asked about.
func At(fsys FS, name string) Path { return Path{fsys, name} }

// Through returns p in a file system that wraps p's own and keeps its names. The wrapper must be
// comparable, and equal wrappers give equal paths.
func (p Path) Through(wrap func(FS) FS) Path { return Path{wrap(p.fs), p.name} }

// Join returns the path of name, which may have several elements, below p. The name may come from
// untrusted data: if it would lead out of p, every use of the result fails.
func (p Path) Join(name string) Path {
	switch {
	case !IsLocal(name):
		return Path{outside{}, name}
	case p.name == ".":
		return Path{p.fs, name}
	}
	return Path{p.fs, strings.TrimSuffix(p.name, "/") + "/" + name}
}

// IsLocal reports whether name is a clean, relative name of something below a directory.
func IsLocal(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		if element == "" || element == "." || element == ".." {
			return false
		}
	}
	return !strings.Contains(name, "\x00") && (filepath.Separator == '/' || !strings.ContainsAny(name, `\:`))
}

// Parent returns the directory that holds p. The top directory is its own parent.
func (p Path) Parent() Path {
	if _, native := p.fs.(*System); native {
		return Path{p.fs, filepath.ToSlash(filepath.Dir(p.name))}
	}
	return Path{p.fs, path.Dir(p.name)}
}

// Absolute returns the place of an absolute native path, if p too is one of the operating system's.
func (p Path) Absolute(name string) (Path, bool) {
	if _, native := p.fs.(*System); !native || !filepath.IsAbs(name) {
		return Path{}, false
	}
	return Path{p.fs, filepath.ToSlash(filepath.Clean(name))}, true
}

// Same reports whether two paths lead to one file or directory. The zero Path leads to none.
func (p Path) Same(other Path) bool {
	if _, native := p.fs.(*System); !native || p.fs != other.fs || p == other {
		return p == other && p.fs != nil
	}
	own, err := os.Stat(p.name)
	if err != nil {
		return false
	}
	others, err := os.Stat(other.name)
	return err == nil && os.SameFile(own, others)
}

// Base returns the last element of p.
func (p Path) Base() string { return path.Base(p.name) }

// String spells p for a message.
func (p Path) String() string { return p.fs.Describe(p.name) }

// Open opens the file.
func (p Path) Open(ctx context.Context) (File, error) { return p.fs.Open(ctx, p.name) }

// OpenSized opens a file whose size is on record. The caller still compares the sizes: a store
// takes its word, and reports a missing or different file at the first read.
func (p Path) OpenSized(ctx context.Context, size int64) (File, error) {
	if sized, ok := p.fs.(SizedOpener); ok {
		return sized.OpenSized(ctx, p.name, size)
	}
	return p.Open(ctx)
}

// Slow reports whether reading p takes requests to a store.
func (p Path) Slow() bool { return p.fs != nil && p.fs.Slow() }

// List returns the directory's entries, sorted by name.
func (p Path) List(ctx context.Context) ([]Entry, error) { return p.fs.List(ctx, p.name) }

// Stat describes the file or directory.
func (p Path) Stat(ctx context.Context) (Info, error) { return p.fs.Stat(ctx, p.name) }

// ReadLink returns the text of the symbolic link.
func (p Path) ReadLink(ctx context.Context) (string, error) { return p.fs.ReadLink(ctx, p.name) }

// IsDir reports whether p is known to be a directory. If a store cannot say, ctx ends: see [Access].
func (p Path) IsDir(ctx context.Context) bool {
	info, err := p.Stat(ctx)
	return err == nil && info.Dir
}

// IsFile reports whether p is known to be a file. If a store cannot say, ctx ends: see [Access].
func (p Path) IsFile(ctx context.Context) bool {
	info, err := p.Stat(ctx)
	return err == nil && !info.Dir
}

// ReadFile returns the file's contents, which the caller must not change. A file of more than limit
// bytes is taken to be damaged.
func (p Path) ReadFile(ctx context.Context, limit int64) ([]byte, error) {
	file, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	if file.Size() > limit {
		return nil, errs.Corrupt("%s has %d bytes, where at most %d are expected", p, file.Size(), limit)
	}
	return ReadAll(ctx, file)
}

// ReadStart returns a copy of the file's first n bytes, or of all if it has fewer.
func (p Path) ReadStart(ctx context.Context, n int64) ([]byte, error) {
	file, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	return ReadStart(ctx, file, n)
}

// outside stands behind a name that would have left its directory.
type outside struct{}

func (outside) refuse(name string) error {
	return errs.Corrupt("the name %q leads outside its directory", name)
}

func (o outside) Open(_ context.Context, name string) (File, error)    { return nil, o.refuse(name) }
func (o outside) List(_ context.Context, name string) ([]Entry, error) { return nil, o.refuse(name) }
func (o outside) Stat(_ context.Context, name string) (Info, error)    { return Info{}, o.refuse(name) }
func (o outside) ReadLink(_ context.Context, name string) (string, error) {
	return "", o.refuse(name)
}
func (outside) Describe(name string) string { return name }

func (outside) Slow() bool { return false }

func pathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: name, Err: err}
}
