package simd

import "unsafe"

// PrefetchAll asks the CPU to start loading all of values.
func PrefetchAll[T any](values []T) {
	if len(values) > 0 {
		prefetchAll(unsafe.Pointer(&values[0]), uintptr(len(values))*unsafe.Sizeof(values[0]))
	}
}
