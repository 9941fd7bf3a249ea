package vfs

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// SmallFile is the size up to which a file is read whole when it is opened. Below it one read is
// cheaper than a mapping and its page faults; above it most of the read may be wasted.
const SmallFile = 32 << 10

// Memory is a file that is held on the heap.
type Memory []byte

// Size implements [File].
func (m Memory) Size() int64 { return int64(len(m)) }

// Bytes implements [File].
func (m Memory) Bytes(_ context.Context, off int64, n int, _ []byte) ([]byte, error) {
	if err := CheckRange(off, int64(n), m.Size()); err != nil {
		return nil, err
	}
	return m[off:][:n:n], nil
}

// Prefetch implements [File].
func (Memory) Prefetch(context.Context, int64, int64) {}

// Close implements [File].
func (Memory) Close() error { return nil }

// CheckRange fails unless n bytes at off lie within a file of that size.
func CheckRange(off, n, size int64) error {
	if off < 0 || n < 0 || n > size-off {
		return errs.Corrupt("%d bytes at offset %d lie beyond the end of the file, at %d", n, off, size)
	}
	return nil
}

// Release closes a file. It was only read, so a failure loses nothing.
func Release(file io.Closer) { _ = file.Close() }

// ReadAll returns the contents of file in memory that outlives it. The caller must not change them.
func ReadAll(ctx context.Context, file File) ([]byte, error) {
	if m, ok := file.(Memory); ok {
		return m, nil
	}
	file.Prefetch(ctx, 0, file.Size())
	data := make([]byte, file.Size())
	_, err := io.ReadFull(NewReader(ctx, file), data)
	return data, err
}

// ReadStart returns a copy of the first n bytes of file, or of all if it has fewer.
func ReadStart(ctx context.Context, file File, n int64) ([]byte, error) {
	start := make([]byte, min(n, file.Size()))
	_, err := io.ReadFull(NewReader(ctx, file), start)
	return start, err
}

// NewReader adapts file to the interfaces of package io.
func NewReader(ctx context.Context, file File) *io.SectionReader {
	return io.NewSectionReader(readerAt{ctx, file}, 0, file.Size())
}

type readerAt struct {
	ctx  context.Context
	file File
}

func (r readerAt) ReadAt(p []byte, off int64) (n int, err error) {
	if r.ctx.Err() != nil {
		return 0, errs.OfContext(r.ctx)
	}
	err = errs.Guard(func() error {
		data, err := r.file.Bytes(r.ctx, off, len(p), p)
		n = copy(p, data)
		return err
	})
	return n, err
}

// An Input is a file as one statement reads it, for decoders that know no context. It is a frame.Input.
type Input struct {
	File
	ctx context.Context
}

// NewInput returns an Input whose reads end with ctx. Closing it closes file.
func NewInput(ctx context.Context, file File) Input { return Input{file, ctx} }

// Bytes is that of [File].
func (in Input) Bytes(off int64, n int, buf []byte) ([]byte, error) {
	return in.File.Bytes(in.ctx, off, n, buf)
}

// readFull reads exactly n bytes at off, into buf if they fit.
func readFull(r io.ReaderAt, off int64, n int, buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], n)[:n]
	got, err := r.ReadAt(buf, off)
	switch {
	case got == n:
		return buf, nil
	case err == nil || errors.Is(err, io.EOF):
		return nil, errs.Corrupt("the file ends at offset %d, short of its stated size", off+int64(got))
	}
	return nil, err
}

// Section returns the size bytes of file at off as a file. Closing it closes file.
func Section(file File, off, size int64) (File, error) {
	if err := CheckRange(off, size, file.Size()); err != nil {
		Release(file)
		return nil, err
	}
	return &section{file, off, size}, nil
}

type section struct {
	File
	off, size int64
}

func (s *section) Size() int64 { return s.size }

func (s *section) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	if err := CheckRange(off, int64(n), s.size); err != nil {
		return nil, err
	}
	return s.File.Bytes(ctx, s.off+off, n, buf)
}

func (s *section) Prefetch(ctx context.Context, off, n int64) {
	if n = min(n, s.size-off); off >= 0 && n > 0 {
		s.File.Prefetch(ctx, s.off+off, n)
	}
}

// Concat returns the bytes of head and then those of tail as one file. Closing it closes both.
func Concat(head, tail File) File { return &concat{head, tail} }

type concat struct{ head, tail File }

func (c *concat) Size() int64  { return c.head.Size() + c.tail.Size() }
func (c *concat) Close() error { return errors.Join(c.head.Close(), c.tail.Close()) }

func (c *concat) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	inHead := c.head.Size() - off
	switch {
	case inHead >= int64(n):
		return c.head.Bytes(ctx, off, n, buf)
	case inHead <= 0:
		return c.tail.Bytes(ctx, -inHead, n, buf)
	}
	first, err := c.head.Bytes(ctx, off, int(inHead), nil)
	if err != nil {
		return nil, err
	}
	rest, err := c.tail.Bytes(ctx, 0, n-len(first), nil)
	if err != nil {
		return nil, err
	}
	return append(append(buf[:0], first...), rest...), nil
}

func (c *concat) Prefetch(ctx context.Context, off, n int64) {
	inHead := min(max(c.head.Size()-off, 0), n)
	if inHead > 0 {
		c.head.Prefetch(ctx, off, inHead)
	}
	if inHead < n {
		c.tail.Prefetch(ctx, off+inHead-c.head.Size(), n-inHead)
	}
}
