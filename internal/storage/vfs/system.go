package vfs

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A System holds about twice as many descriptors as these at most, however many files and queries
// are open. That leaves most of a limit of 256 to the program around us.
const (
	maxBusyDescriptors = 32 // in a system call
	maxIdleDescriptors = 32 // kept between reads, for files that cannot be mapped
)

// defaultMaxTemporary bounds what a small archive can unpack to, unless the caller knows better.
const defaultMaxTemporary = 16 << 30

// A System is the operating system's files, and the budget of descriptors and temporary space that
// all file systems of one database share.
type System struct {
	busy         chan struct{}
	descriptors  *Pool
	resident     *residentSet // nil if there is no limit
	lastOwner    atomic.Uint64
	maxTemporary int64
	temporary    atomic.Int64
}

// NewSystem returns a System whose temporary copies take at most maxTemporary bytes; 0 means 16 GiB.
func NewSystem(maxTemporary int64) *System {
	if maxTemporary == 0 {
		maxTemporary = defaultMaxTemporary
	}
	return &System{
		busy:         make(chan struct{}, maxBusyDescriptors),
		descriptors:  NewPool(maxIdleDescriptors),
		maxTemporary: maxTemporary,
	}
}

// Close lets go of the idle descriptors.
func (s *System) Close() { s.descriptors.Close() }

// Path returns the place of a native path. A relative one is resolved now.
func (s *System) Path(native string) (Path, error) {
	absolute, err := filepath.Abs(native)
	return Path{s, filepath.ToSlash(absolute)}, err
}

func (s *System) enter() { s.busy <- struct{}{} }
func (s *System) leave() { <-s.busy }

// Open implements [FS]. Where it can, it maps a large file and keeps no descriptor.
func (s *System) Open(_ context.Context, name string) (File, error) {
	s.enter()
	defer s.leave()
	file, err := openNative(name)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	return s.adopt(name, file, func() (fs.File, error) { return openNative(name) })
}

// List implements [FS].
func (s *System) List(_ context.Context, name string) ([]Entry, error) {
	s.enter()
	defer s.leave()
	listed, err := os.ReadDir(name)
	return entriesOf(listed), err
}

// Stat implements [FS].
func (s *System) Stat(_ context.Context, name string) (Info, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Info{}, err
	}
	return infoOf(info), nil
}

// ReadLink implements [FS].
func (s *System) ReadLink(_ context.Context, name string) (string, error) {
	target, err := os.Readlink(name)
	return filepath.ToSlash(target), err
}

// Describe implements [FS].
func (s *System) Describe(name string) string { return filepath.FromSlash(name) }

// Slow implements [FS].
func (*System) Slow() bool { return false }
