// Package archive presents zip and tar files as directories.
//
// What is stored without compression is read in place, by range. A compressed or encrypted member of
// a zip is unpacked when it is opened, and a compressed tar as a whole, through [vfs.System.Copy].
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// ErrNotArchive reports a file in none of the known formats.
var ErrNotArchive = errors.New("it is a file, but no zip or tar archive")

// Options are what an archive does not say about itself.
type Options struct {
	Password string // of a zip
	// Piece marks one of many small archives. Once temporary space runs short, a compressed tar then
	// keeps only its small members, and is unpacked again for each of the others.
	Piece bool
}

// An Archive is an open archive.
type Archive struct {
	Options
	system   *vfs.System
	tree     *vfs.Tree
	file     *vfs.Shared
	unpacked *vfs.Shared // the members of a compressed tar, one after another; or nil
}

// Open opens the archive at path. Its format is told by its contents, and only Brotli by the name.
func Open(ctx context.Context, system *vfs.System, path vfs.Path, options Options) (*Archive, error) {
	file, err := path.Open(ctx)
	if err != nil {
		return nil, err
	}
	a := &Archive{Options: options, system: system, tree: vfs.NewTree(path), file: vfs.Share(file)}
	if err := errs.Guard(func() error { return a.index(ctx, path.Base()) }); err != nil {
		a.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Root returns the archive's top directory.
func (a *Archive) Root() vfs.Path { return vfs.Root(a.tree) }

// Close lets go of the archive. Members that are open stay readable until they are closed.
func (a *Archive) Close() {
	if vfs.Release(a.file); a.unpacked != nil {
		vfs.Release(a.unpacked)
	}
}

func (a *Archive) index(ctx context.Context, name string) error {
	source := newWindow(ctx, a.file, headerWindow)
	head := make([]byte, min(a.file.Size(), tarBlock))
	if _, err := source.ReadAt(head, 0); err != nil {
		return err
	}
	switch decompress := compressionOf(name, head); {
	case isTarHeader(head):
		return a.indexTar(source)
	case decompress != nil:
		return a.unpackTar(source, decompress)
	case bytes.HasPrefix(head, []byte("PK")):
		return a.indexZip(ctx)
	case bytes.HasPrefix(head, []byte("7z\xbc\xaf")):
		return errs.Unsupported("7z archives; unpack it and open the folder")
	}
	return ErrNotArchive
}

// retain makes the caller an owner of one of the archive's files.
func (a *Archive) retain(file *vfs.Shared) error {
	if file.Retain() != nil {
		return fmt.Errorf("%s was closed: %w", a.Root(), vfs.ErrChanged)
	}
	return nil
}

func (a *Archive) section(file *vfs.Shared, off, size int64) (vfs.File, error) {
	if err := a.retain(file); err != nil {
		return nil, err
	}
	return vfs.Section(file, off, size)
}

// copyExactly makes a file of a stream, which must have that size.
func (a *Archive) copyExactly(stream io.Reader, size int64) (vfs.File, error) {
	file, err := a.system.Copy(io.LimitReader(stream, size+1))
	if err == nil && file.Size() != size {
		vfs.Release(file)
		return nil, errs.Corrupt("a member does not have the %d bytes that the archive states", size)
	}
	return file, err
}

// damaged makes a decoder's complaint ErrCorrupt. Failures to read or to write stay as they are,
// whatever a decoder has made of them.
func (w *window) damaged(err error) error {
	_, fromSystem := errors.AsType[*fs.PathError](err)
	switch {
	case err != nil && w.failure != nil:
		return w.failure
	case err == nil || fromSystem || errors.Is(err, errs.ErrLimit) || errors.Is(err, errs.ErrCorrupt):
		return err
	case needsTooMuchMemory(err):
		return errs.Limit("it was compressed with a window of over %d bytes; unpack it and open the folder", maxWindow)
	}
	return errs.Corrupt("%w", err)
}
