//go:build !linux || purego

package hugepage

func allocate(size int) Buffer { return Buffer{make([]byte, size), nil} }

func (b Buffer) free() {}
