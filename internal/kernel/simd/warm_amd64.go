//go:build !purego

package simd

import "unsafe"

//go:noescape
func prefetchAll(start unsafe.Pointer, size uintptr)
