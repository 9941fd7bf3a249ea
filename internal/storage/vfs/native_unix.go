//go:build unix

package vfs

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openNative does not wait for the writer of a named pipe that stands where a file should.
func openNative(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// mapBytes fails on file systems without mappings, and when the process has too many.
func mapBytes(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmapBytes(data []byte) error { return unix.Munmap(data) }

// evict takes a mapping's pages out of the resident set. They stay in the system's cache.
func evict(data []byte) {
	_ = unix.Madvise(data, unix.MADV_DONTNEED) // if it fails they only stay
}
