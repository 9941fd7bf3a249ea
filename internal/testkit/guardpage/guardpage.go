// Package guardpage gives tests memory with an unusable page beside it, so that a kernel
// that strays past its buffer faults instead of passing by luck.
//
// Where memory cannot be protected, the buffers are ordinary ones.
package guardpage

import (
	"os"
	"testing"
	"unsafe"
)

// An Arena is memory between two guard pages. Each slice taken from it replaces the last.
type Arena struct{ memory []byte }

// New returns an arena of at least size bytes that lasts until the test ends.
func New(tb testing.TB, size int) Arena {
	tb.Helper()
	page := os.Getpagesize()
	return Arena{allocate(tb, (size/page+1)*page, page)}
}

// AtEnd returns a copy of values that is followed by a guard page. T must hold no pointers.
func AtEnd[T any](a Arena, values []T) []T {
	return place(a.memory[len(a.memory)-sizeOf(values):], values)
}

// AtStart returns a copy of values that follows a guard page. T must hold no pointers.
func AtStart[T any](a Arena, values []T) []T {
	return place(a.memory[:sizeOf(values)], values)
}

func sizeOf[T any](values []T) int { return len(values) * int(unsafe.Sizeof(values[0])) }

func place[T any](memory []byte, values []T) []T {
	if len(values) == 0 {
		return nil
	}
	placed := unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(values))
	copy(placed, values)
	return placed
}
