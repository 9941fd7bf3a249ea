//go:build !purego

package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func allocate(size int) Buffer {
	mapping, err := unix.Mmap(-1, 0, size+Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return Buffer{Bytes: make([]byte, size)}
	}
	aligned := mapping[-uintptr(unsafe.Pointer(&mapping[0]))%Size:][:size:size]
	_ = unix.Madvise(aligned, unix.MADV_HUGEPAGE) // without them it is only slower
	return Buffer{aligned, mapping}
}

func (b Buffer) free() {
	if b.mapping != nil {
		_ = unix.Munmap(b.mapping) // fails only for a range that is not a mapping
	}
}
