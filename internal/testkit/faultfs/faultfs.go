// Package faultfs is a file system for tests that fails or shortens any one operation.
//
// Count the operations of a run with an FS that has no fault, then repeat the run with the fault
// at each of them.
package faultfs

import (
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
)

// ErrInjected is what a failed operation returns.
var ErrInjected = errors.New("injected fault")

// A Fault is what goes wrong.
type Fault uint8

// The faults.
const (
	None    Fault = iota
	Fail          // the operation returns ErrInjected
	Shorten       // a read returns half its bytes and io.EOF; other operations succeed
)

// An FS passes operations on to another file system, whose files must implement [io.ReaderAt].
type FS struct {
	inner      fs.FS
	fault      Fault
	at         int64
	operations atomic.Int64
	open       atomic.Int64
}

// New returns inner with a fault at the given operation, counted from 0.
func New(inner fs.FS, fault Fault, at int) *FS {
	return &FS{inner: inner, fault: fault, at: int64(at)}
}

// Operations returns how many calls have opened, listed, described or read a file.
func (f *FS) Operations() int { return int(f.operations.Load()) }

// OpenFiles returns how many files are open.
func (f *FS) OpenFiles() int { return int(f.open.Load()) }

func (f *FS) next() Fault {
	if f.operations.Add(1)-1 == f.at {
		return f.fault
	}
	return None
}

func (f *FS) check(op, name string) error {
	if f.next() == Fail {
		return &fs.PathError{Op: op, Path: name, Err: ErrInjected}
	}
	return nil
}

// Open implements [fs.FS].
func (f *FS) Open(name string) (fs.File, error) {
	if err := f.check("open", name); err != nil {
		return nil, err
	}
	inner, err := f.inner.Open(name)
	if err != nil {
		return nil, err
	}
	f.open.Add(1)
	return &file{inner, f, name}, nil
}

// Stat implements [fs.StatFS].
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	if err := f.check("stat", name); err != nil {
		return nil, err
	}
	return fs.Stat(f.inner, name)
}

// ReadDir implements [fs.ReadDirFS].
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := f.check("readdir", name); err != nil {
		return nil, err
	}
	return fs.ReadDir(f.inner, name)
}

type file struct {
	fs.File
	fs   *FS
	name string
}

func (f *file) Read(p []byte) (int, error) { return f.read(p, f.File.Read) }

func (f *file) ReadAt(p []byte, off int64) (int, error) {
	inner, ok := f.File.(io.ReaderAt)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	return f.read(p, func(p []byte) (int, error) { return inner.ReadAt(p, off) })
}

func (f *file) read(p []byte, read func([]byte) (int, error)) (int, error) {
	switch f.fs.next() {
	case Fail:
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: ErrInjected}
	case Shorten:
		n, _ := read(p[:len(p)/2])
		return n, io.EOF
	}
	return read(p)
}

func (f *file) Close() error {
	f.fs.open.Add(-1)
	return f.File.Close()
}
