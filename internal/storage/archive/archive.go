// Package archive presents zip and tar files as directories.
//
// What is stored without compression is read in place. A compressed member of a zip is unpacked
// when it is opened, and a compressed tar as a whole, through [vfs.System.Copy].
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// ErrNotArchive reports a file in none of the known formats.
var ErrNotArchive = errors.New("it is a file, but no zip or tar archive")

// maxWindow is the most memory that a Zstandard stream may demand, as in the zstd command.
const maxWindow = 128 << 20

// An Archive is an open archive.
type Archive struct {
	system *vfs.System
	tree   *vfs.Tree
	file   *vfs.Shared
}

// Open opens the archive at path. Its format is told by its contents.
func Open(ctx context.Context, system *vfs.System, path vfs.Path) (*Archive, error) {
	file, err := path.Open(ctx)
	if err != nil {
		return nil, err
	}
	a := &Archive{system, vfs.NewTree(path), vfs.Share(file)}
	if err := errs.Guard(func() error { return a.index(ctx) }); err != nil {
		a.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Root returns the archive's top directory.
func (a *Archive) Root() vfs.Path { return vfs.Root(a.tree) }

// Close lets go of the archive. Members that are open stay readable until they are closed.
func (a *Archive) Close() { vfs.Release(a.file) }

func (a *Archive) index(ctx context.Context) error {
	const tarMagicAt = 257
	head, err := a.file.Bytes(ctx, 0, int(min(a.file.Size(), 512)), nil)
	if err != nil {
		return err
	}
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		return a.indexTar(ctx)
	case begins("PK"):
		return a.indexZip(ctx)
	case begins("\x1f\x8b"):
		return a.unpackTar(ctx, func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) })
	case begins("\x28\xb5\x2f\xfd"):
		return a.unpackTar(ctx, newZstdReader)
	case begins("BZh"):
		return a.unpackTar(ctx, newBzip2Reader)
	case begins("\xfd7zXZ"), begins("\x5d\x00\x00"), begins("7z\xbc\xaf"), begins("\x04\x22\x4d\x18"):
		return errs.Unsupported("archives compressed with xz, lzma, 7z or lz4; unpack it and open the folder")
	}
	return ErrNotArchive
}

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// retain makes the caller an owner of the archive's file.
func (a *Archive) retain() error {
	if a.file.Retain() != nil {
		return fmt.Errorf("%s was closed: %w", a.Root(), vfs.ErrChanged)
	}
	return nil
}

func (a *Archive) section(off, size int64) (vfs.File, error) {
	if err := a.retain(); err != nil {
		return nil, err
	}
	return vfs.Section(a.file, off, size)
}

// damaged makes a decoder's complaint ErrCorrupt, and leaves failures of the machine as they are.
func damaged(err error) error {
	_, fromSystem := errors.AsType[*fs.PathError](err)
	if err == nil || fromSystem || errors.Is(err, errs.ErrLimit) || errors.Is(err, errs.ErrCorrupt) || errors.Is(err, vfs.ErrChanged) || vfs.IsInterruption(err) {
		return err
	}
	return errs.Corrupt("%w", err)
}
