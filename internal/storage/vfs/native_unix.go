//go:build unix

package vfs

import (
	"os"
	"syscall"
)

// openNative does not wait for the writer of a named pipe that stands where a file should.
func openNative(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

type mapping struct{ Memory }

func (m mapping) Close() error { return syscall.Munmap(m.Memory) }

// mapFile fails on file systems without mappings, and when the process has too many.
func mapFile(file *os.File, size int64) (File, bool) {
	if int64(int(size)) != size {
		return nil, false
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_SHARED)
	return mapping{data}, err == nil
}
