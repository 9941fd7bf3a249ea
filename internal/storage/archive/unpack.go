package archive

import (
	"context"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// An unpacker reads as the members of a compressed tar, one after another, and notes where each is.
type unpacker struct {
	archive    *Archive
	decompress decompressor
	walk       *tarWalk
	kept       int64 // bytes so far, with all of the current member
	inMember   bool
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

func (a *Archive) unpackTar(source *window, decompress decompressor) error {
	stream, err := decompress(source.stream(0, a.file.Size()))
	if err != nil {
		return source.damaged(err)
	}
	counted := &countingReader{Reader: stream}
	file, err := a.system.Copy(&unpacker{archive: a, decompress: decompress, walk: a.walk(counted, func() int64 { return counted.count })})
	if err != nil {
		return source.damaged(err)
	}
	a.unpacked = vfs.Share(file)
	// The stream's checksum comes after the tar's padding.
	const maxPadding = 16 << 20
	_, err = io.Copy(io.Discard, io.LimitReader(counted, maxPadding))
	return source.damaged(err)
}

func (u *unpacker) Read(p []byte) (int, error) {
	for !u.inMember {
		header, err := u.walk.nextFile()
		if err == nil {
			err = u.walk.add(header.Name, u.place(header.Size))
		}
		if err != nil {
			return 0, err
		}
	}
	n, err := u.walk.reader.Read(p)
	if errors.Is(err, io.EOF) {
		u.inMember, err = false, nil
	}
	return n, err
}

// place decides whether the member that comes next is kept.
func (u *unpacker) place(size int64) member {
	a, decompress := u.archive, u.decompress
	if a.Piece && size > vfs.SmallFile && !a.system.CanSpare(size) {
		off := u.walk.position()
		return member{size, func(ctx context.Context) (vfs.File, error) { return a.unpackAgain(ctx, decompress, off, size) }}
	}
	off := u.kept
	u.kept, u.inMember = off+size, true
	return member{size, func(context.Context) (vfs.File, error) { return a.section(a.unpacked, off, size) }}
}

// unpackAgain copies the bytes at off in the tar.
func (a *Archive) unpackAgain(ctx context.Context, decompress decompressor, off, size int64) (file vfs.File, err error) {
	if err := a.retain(a.file); err != nil {
		return nil, err
	}
	defer vfs.Release(a.file)
	source := newWindow(ctx, a.file, streamWindow)
	stream, err := decompress(source.stream(0, a.file.Size()))
	if err == nil {
		_, err = io.CopyN(io.Discard, stream, off)
	}
	if err == nil {
		file, err = a.copyExactly(io.LimitReader(stream, size), size)
	}
	return file, source.damaged(err)
}
