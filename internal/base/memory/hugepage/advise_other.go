//go:build !linux || purego

package hugepage

// Advise does nothing here.
func Advise([]byte) {}
