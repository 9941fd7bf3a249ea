// Package hugepage lends large buffers that are cheap to touch for the first time.
//
// On Linux they lie outside the Go heap, on transparent huge pages: a fault then brings
// 2 MiB at about ten times the speed, and freed memory leaves the process at once
// without waiting for the collector. Elsewhere they are ordinary slices.
package hugepage

// Size is the size of a huge page. Buffers should be multiples of it.
const Size = 2 << 20

// A Buffer is memory that nothing may refer to once it has been given back.
type Buffer struct {
	Bytes   []byte
	mapping []byte // nil on the Go heap
}
