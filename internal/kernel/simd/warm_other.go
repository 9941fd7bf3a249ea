//go:build !amd64 || purego

package simd

import "unsafe"

func prefetchAll(unsafe.Pointer, uintptr) {}
