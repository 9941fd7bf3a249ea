// Package vfs reads files from the operating system, any [fs.FS], archives and backups through one
// small interface. Nothing in it writes to the place that it reads.
package vfs

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
)

// ErrChanged reports that something was removed or replaced while it was being read, as happens
// beside a running server. Nothing is damaged, and a new attempt sees the new state.
var ErrChanged = errors.New("the data changed while it was being read; retry the query")

// EmbedHint explains the commonest way to lose files such as _row_exists.bin and .backup.
const EmbedHint = `go:embed drops files whose names begin with "_" or "." unless the pattern begins with "all:"`

// An FS is a tree of files with slash-separated names. It is safe for concurrent use.
// Callers reach it through a [Path], which vets the names.
type FS interface {
	Open(ctx context.Context, name string) (File, error)
	// List returns a directory's entries, sorted by name.
	List(ctx context.Context, name string) ([]Entry, error)
	// Stat follows symbolic links where the file system can.
	Stat(ctx context.Context, name string) (Info, error)
	// ReadLink returns the text of a symbolic link.
	ReadLink(ctx context.Context, name string) (string, error)
	// Describe spells a name for an error message.
	Describe(name string) string
	// Slow reports whether a read takes a request to a store, so that it pays to make many at once.
	// An FS that lies in the files of another is as slow as they are.
	Slow() bool
}

// A SizedOpener is an [FS] that saves a request if it is told a file's size: see [Path.OpenSized].
type SizedOpener interface {
	OpenSized(ctx context.Context, name string, size int64) (File, error)
}

// A File is an open file. It is safe for concurrent use, and must be closed exactly once.
// Statements share it, so it keeps no context, not even that of Open.
type File interface {
	Size() int64
	// Bytes returns the n bytes at off, either in buf, which it replaces if it is too small, or as a
	// view of the file. A view must not be written to, is valid until Close, and faults if the file
	// shrinks, so it is read under errs.Guard.
	Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error)
	// Prefetch says that the n bytes at off will soon be read. It does not wait, and may do nothing.
	// What it starts ends with ctx. A File that wraps another passes on the range that these bytes have there.
	Prefetch(ctx context.Context, off, n int64)
	Close() error
}

// An Entry is a member of a directory.
type Entry struct {
	Name string
	Dir  bool // a directory, and not a link to one
	Link bool
}

// Info describes a file or directory.
type Info struct {
	Dir   bool
	Size  int64
	Stamp Stamp
}

// IsMissing reports whether err says that there is no such file.
func IsMissing(err error) bool {
	return (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) && !IsInterruption(err)
}

var errNotRegular = errors.New("not a regular file")

func entriesOf(listed []fs.DirEntry) []Entry {
	entries := make([]Entry, len(listed))
	for i, e := range listed {
		entries[i] = Entry{Name: e.Name(), Dir: e.IsDir(), Link: e.Type()&fs.ModeSymlink != 0}
	}
	return entries
}

func infoOf(info fs.FileInfo) Info {
	return Info{Dir: info.IsDir(), Size: info.Size(), Stamp: stampOf(info)}
}
