package vfs

import (
	"io/fs"
	"sync/atomic"
)

// A Shared is a file with several owners. It is closed when the last of them closes it.
type Shared struct {
	File
	owners atomic.Int64
}

// Share takes over file and returns it with one owner.
func Share(file File) *Shared {
	s := &Shared{File: file}
	s.owners.Store(1)
	return s
}

// Retain adds an owner, who must call Close. It fails if the file is already closed.
func (s *Shared) Retain() error {
	for {
		n := s.owners.Load()
		if n <= 0 {
			return fs.ErrClosed
		}
		if s.owners.CompareAndSwap(n, n+1) {
			return nil
		}
	}
}

// Close removes an owner.
func (s *Shared) Close() error {
	if s.owners.Add(-1) != 0 {
		return nil
	}
	return s.File.Close()
}
