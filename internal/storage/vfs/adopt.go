package vfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// adopt returns the contents of file in the cheapest form that it allows. The result does not
// depend on file staying open.
func (s *System) adopt(name string, file fs.File, reopen func() (fs.File, error)) (File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() < 0 {
		return nil, pathError("open", name, errNotRegular)
	}
	if info.Size() <= SmallFile {
		return readSmall(file, info.Size())
	}
	if native, ok := file.(*os.File); ok {
		if mapped, ok := s.mapFile(native, info.Size()); ok {
			return mapped, nil
		}
	}
	if _, ok := file.(io.ReaderAt); !ok {
		return s.Copy(file)
	}
	return &unmapped{s, Key{s.lastOwner.Add(1), name}, stampOf(info), reopen}, nil
}

func readSmall(r io.Reader, size int64) (File, error) {
	data := make(Memory, size)
	n, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errs.Corrupt("the file ends at offset %d, short of its stated size", n)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// An unmapped file borrows a descriptor for each read, so any number of them can be open.
type unmapped struct {
	system *System
	key    Key
	stamp  Stamp
	reopen func() (fs.File, error)
}

func (u *unmapped) Size() int64 { return u.stamp.size }

func (u *unmapped) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	u.system.enter()
	defer u.system.leave()
	file, err := u.system.descriptors.Open(ctx, u.key, u.open)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	return file.Bytes(ctx, off, n, buf)
}

func (*unmapped) Prefetch(context.Context, int64, int64) {}

func (u *unmapped) open() (File, error) {
	file, err := u.reopen()
	if IsMissing(err) {
		return nil, fmt.Errorf("%s is gone: %w", u.key.Name, ErrChanged)
	}
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if r, ok := file.(io.ReaderAt); ok && err == nil && u.stamp.Matches(stampOf(info)) {
		return &descriptor{r, file, u.stamp.size}, nil
	}
	Release(file)
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s was replaced: %w", u.key.Name, ErrChanged)
}

func (u *unmapped) Close() error {
	u.system.descriptors.Forget(func(owner uint64) bool { return owner == u.key.Owner })
	return nil
}

type descriptor struct {
	io.ReaderAt
	io.Closer
	size int64
}

func (d *descriptor) Size() int64 { return d.size }

func (*descriptor) Prefetch(context.Context, int64, int64) {}

func (d *descriptor) Bytes(_ context.Context, off int64, n int, buf []byte) ([]byte, error) {
	if err := CheckRange(off, int64(n), d.size); err != nil {
		return nil, err
	}
	return readFull(d, off, n, buf)
}
