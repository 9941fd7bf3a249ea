// Package offheap lends large blocks of memory that lie outside the Go heap.
//
// A block that is freed leaves the process at once, and one in use does not raise the size at
// which the host's collector next runs. On Linux the largest are on transparent huge pages, which
// are about ten times as fast to touch for the first time. Where memory cannot be mapped, and
// under the race detector, which watches only the heap, blocks are ordinary slices.
package offheap

import "math/bits"

// HugePage is the size of a huge page.
const HugePage = 2 << 20

// A Block is memory that holds no pointer. Nothing may refer to it once it has been given back.
type Block struct {
	Bytes   []byte
	mapping []byte // nil on the Go heap
}

// OnHeap reports whether the block is an ordinary slice after all.
func (b Block) OnHeap() bool { return b.mapping == nil }

// SizeFor returns the size of a block for n bytes. There are at most four sizes to each doubling,
// so that blocks can be reused, and large ones are whole huge pages.
func SizeFor(n int) int {
	step := 1 << max(bits.Len(uint(n))-3, 0)
	if n > HugePage {
		step = max(step, HugePage)
	}
	return (n + step - 1) / step * step
}
