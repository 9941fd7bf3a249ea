//go:build !purego

package box

import "unsafe"

// A block is new memory, which ordinary stores would first have to fetch. Large ones are
// therefore written past the cache, which also leaves that to the decoders.
const (
	leastStreamed = 64 << 10
	cacheLine     = 64
)

// copyOut is copy for a destination that is not in the cache.
func copyOut(dst, src []byte) {
	if len(src) < leastStreamed {
		copy(dst, src)
		return
	}
	head := int(-uintptr(unsafe.Pointer(&dst[0])) % cacheLine)
	end := head + (len(src)-head)&^(cacheLine-1)
	copy(dst, src[:head])
	streamBytes(&dst[head:end][0], &src[head], end-head)
	copy(dst[end:], src[end:])
}

// streamHeaders writes the first of some headers, and says how many.
func streamHeaders(headers []header, offsets []int, rows []uint32, base uintptr) (done int) {
	switch {
	case len(headers)*headerSize < leastStreamed || uintptr(unsafe.Pointer(&headers[0]))%16 != 0:
		return 0
	case rows != nil:
		return streamChosen(headers, offsets, &rows[:len(headers)][0], base)
	}
	done = len(headers) &^ 1
	streamPairs(&headers[0], &offsets[:done+1][0], done, base)
	return done
}

// streamBytes takes a multiple of a cache line, to the start of one.
//
//go:noescape
func streamBytes(dst, src *byte, n int)

// streamPairs takes an even number of rows.
//
//go:noescape
func streamPairs(headers *header, offsets *int, n int, base uintptr)

// streamChosen takes at least one row, and stops at one that is out of range.
//
//go:noescape
func streamChosen(headers []header, offsets []int, rows *uint32, base uintptr) int
