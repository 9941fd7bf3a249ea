package vfs

import "golang.org/x/sys/unix"

// loadHuge reads a range of a mapping into huge pages, and reports whether it could.
// willNeed has Linux set up each small page by itself, which can take longer than the disk does.
func loadHuge(mapping []byte, from, to int64) bool {
	return unix.Madvise(mapping, unix.MADV_HUGEPAGE) == nil && unix.Madvise(mapping[from:to], unix.MADV_POPULATE_READ) == nil
}
