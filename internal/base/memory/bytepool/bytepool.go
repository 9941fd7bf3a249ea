// Package bytepool recycles byte buffers, because the first touch of new memory costs
// about as much as decompressing into it.
package bytepool

import (
	"math/bits"
	"sync"
)

// Capacities are powers of two from 4 KiB to 64 MiB. Larger buffers are left to the collector.
const (
	minClass = 12
	maxClass = 26
)

var pools [maxClass + 1]sync.Pool

// A Buffer is borrowed memory. Its owner may reslice Bytes but must not replace it.
type Buffer struct{ Bytes []byte }

// Get returns a buffer of at least n bytes, with arbitrary contents.
func Get(n int) *Buffer {
	class := bits.Len(uint(max(n, 1<<minClass) - 1))
	if class > maxClass {
		return &Buffer{make([]byte, n)}
	}
	if b, ok := pools[class].Get().(*Buffer); ok {
		return b
	}
	return &Buffer{make([]byte, 1<<class)}
}

// Len returns the buffer's size. A nil buffer is empty.
func (b *Buffer) Len() int {
	if b == nil {
		return 0
	}
	return len(b.Bytes)
}

// Release hands the buffer back. It does nothing for a nil buffer.
func (b *Buffer) Release() {
	if b == nil || cap(b.Bytes) > 1<<maxClass {
		return
	}
	b.Bytes = b.Bytes[:cap(b.Bytes)]
	pools[bits.Len(uint(len(b.Bytes)))-1].Put(b)
}
