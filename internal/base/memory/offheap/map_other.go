//go:build !unix || purego || race

package offheap

// Available reports whether blocks normally lie outside the heap.
const Available = false

// New returns a block of zeros.
func New(size int) Block { return Block{Bytes: make([]byte, size)} }

// Free leaves the block to the collector.
func (Block) Free() {}
