//go:build !linux || purego

package hugepage

// New returns a buffer of the given size.
func New(size int) Buffer { return Buffer{Bytes: make([]byte, size), mapping: nil} }

// Free gives the memory back.
func (b Buffer) Free() {}
