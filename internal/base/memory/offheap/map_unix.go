//go:build unix && !purego && !race

package offheap

import (
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Available reports whether blocks normally lie outside the heap.
const Available = true

// The system allows a process some 65,000 mappings, and the Go runtime aborts if it cannot have one.
// Small blocks stop earlier, since the large ones matter more.
const (
	mostMappings      = 16_000
	mostSmallMappings = 12_000
)

var mappings atomic.Int32

// New returns a block of zeros.
func New(size int) Block {
	// What is spare is never touched. It leaves room for alignment, and for a load that straddles the end.
	most, spare := int32(mostSmallMappings), os.Getpagesize()
	if size >= HugePage {
		most, spare = mostMappings, HugePage
	}
	if mappings.Load() >= most {
		return Block{Bytes: make([]byte, size)}
	}
	flags := unix.MAP_ANON | unix.MAP_PRIVATE
	if size < HugePage {
		flags |= populate
	}
	mapping, err := unix.Mmap(-1, 0, size+spare, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return Block{Bytes: make([]byte, size)}
	}
	mappings.Add(1)
	if size < HugePage {
		return Block{mapping[:size:size], mapping}
	}
	aligned := mapping[-uintptr(unsafe.Pointer(&mapping[0]))%HugePage:][:size:size]
	adviseHugePages(aligned)
	return Block{aligned, mapping}
}

// Free gives the block back to the system.
func (b Block) Free() {
	if b.mapping != nil {
		_ = unix.Munmap(b.mapping) // fails only for a range that is not a mapping
		mappings.Add(-1)
	}
}
