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

// willNeed starts to read some whole pages of a mapping from the disk.
func willNeed(data []byte) {
	_ = unix.Madvise(data, unix.MADV_WILLNEED) // if it fails they are read when they are touched
}

// diskReads returns a number that grows whenever the process reads from a disk.
func diskReads() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // which fails only for wrong arguments
	return int64(usage.Inblock + usage.Majflt)   //nolint:unconvert // they have 32 bits on some systems
}

// evict takes a mapping's pages out of the resident set. They stay in the system's cache.
func evict(data []byte) {
	_ = unix.Madvise(data, unix.MADV_DONTNEED) // if it fails they only stay
}
