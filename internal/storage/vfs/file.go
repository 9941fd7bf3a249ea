package vfs

import (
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
func (m Memory) Bytes(off int64, n int, _ []byte) ([]byte, error) {
	if err := checkRange(off, int64(n), m.Size()); err != nil {
		return nil, err
	}
	return m[off:][:n:n], nil
}

// Close implements [File].
func (Memory) Close() error { return nil }

func checkRange(off, n, size int64) error {
	if off < 0 || n < 0 || n > size-off {
		return errs.Corrupt("%d bytes at offset %d lie beyond the end of the file, at %d", n, off, size)
	}
	return nil
}

// Release closes a file. It was only read, so a failure loses nothing.
func Release(file io.Closer) { _ = file.Close() }

// ReadAll returns the contents of file in memory that outlives it. The caller must not change them.
func ReadAll(file File) ([]byte, error) {
	if m, ok := file.(Memory); ok {
		return m, nil
	}
	data := make([]byte, file.Size())
	_, err := io.ReadFull(NewReader(file), data)
	return data, err
}

// NewReader adapts file to the interfaces of package io.
func NewReader(file File) *io.SectionReader {
	return io.NewSectionReader(readerAt{file}, 0, file.Size())
}

type readerAt struct{ file File }

func (r readerAt) ReadAt(p []byte, off int64) (n int, err error) {
	err = errs.Guard(func() error {
		data, err := r.file.Bytes(off, len(p), p)
		n = copy(p, data)
		return err
	})
	return n, err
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
	if err := checkRange(off, size, file.Size()); err != nil {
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

func (s *section) Bytes(off int64, n int, buf []byte) ([]byte, error) {
	if err := checkRange(off, int64(n), s.size); err != nil {
		return nil, err
	}
	return s.File.Bytes(s.off+off, n, buf)
}

// Concat returns the bytes of head and then those of tail as one file. Closing it closes both.
func Concat(head, tail File) File { return &concat{head, tail} }

type concat struct{ head, tail File }

func (c *concat) Size() int64  { return c.head.Size() + c.tail.Size() }
func (c *concat) Close() error { return errors.Join(c.head.Close(), c.tail.Close()) }

func (c *concat) Bytes(off int64, n int, buf []byte) ([]byte, error) {
	inHead := c.head.Size() - off
	switch {
	case inHead >= int64(n):
		return c.head.Bytes(off, n, buf)
	case inHead <= 0:
		return c.tail.Bytes(-inHead, n, buf)
	}
	first, err := c.head.Bytes(off, int(inHead), nil)
	if err != nil {
		return nil, err
	}
	rest, err := c.tail.Bytes(0, n-len(first), nil)
	if err != nil {
		return nil, err
	}
	return append(append(buf[:0], first...), rest...), nil
}
