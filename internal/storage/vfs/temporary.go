package vfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// Copy gives random access to a stream: in memory if it is small, else in a file in the temporary
// directory, which is gone once the result is closed.
func (s *System) Copy(r io.Reader) (File, error) {
	var head bytes.Buffer
	if _, err := head.ReadFrom(io.LimitReader(r, SmallFile+1)); err != nil {
		return nil, err
	}
	if head.Len() <= SmallFile {
		return Memory(head.Bytes()), nil
	}
	file, err := os.CreateTemp("", "mergetree-*")
	if err != nil {
		return nil, fmt.Errorf("making a temporary copy: %w", err)
	}
	// Where an open file can lose its name, not even a crash leaves it behind.
	t := &temporary{system: s, file: file, named: os.Remove(file.Name()) != nil}
	if _, err := io.Copy(t, io.MultiReader(&head, r)); err != nil {
		Release(t)
		return nil, err
	}
	if mapped, ok := s.mapFile(file, t.size); ok {
		t.File = mapped
	} else if t.named {
		info, err := file.Stat()
		if err != nil {
			Release(t)
			return nil, err
		}
		reopen := func() (fs.File, error) { return openNative(file.Name()) }
		t.File = &unmapped{s, Key{s.lastOwner.Add(1), file.Name()}, stampOf(info), reopen}
	} else {
		t.File = &descriptor{file, file, t.size}
		return t, nil
	}
	Release(file)
	return t, nil
}

// CanSpare reports whether size more bytes of copies would leave half of their space free.
func (s *System) CanSpare(size int64) bool { return size <= s.maxTemporary/2-s.temporary.Load() }

type temporary struct {
	File   // nil until the copy is complete
	system *System
	file   *os.File
	named  bool
	size   int64
}

func (t *temporary) Write(p []byte) (int, error) {
	t.size += int64(len(p))
	if t.system.temporary.Add(int64(len(p))) > t.system.maxTemporary {
		return 0, errs.Limit("temporary copies of compressed data would take more than %d bytes; unpack the data and open the folder",
			t.system.maxTemporary)
	}
	n, err := t.file.Write(p)
	if err != nil {
		err = fmt.Errorf("making a temporary copy: %w", err)
	}
	return n, err
}

func (t *temporary) Close() (err error) {
	t.system.temporary.Add(-t.size)
	if t.File != nil {
		err = t.File.Close()
	} else {
		err = t.file.Close()
	}
	if t.named {
		err = errors.Join(err, os.Remove(t.file.Name()))
	}
	return err
}
