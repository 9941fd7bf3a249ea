//go:build (amd64 || arm64) && !purego

package lz4

import "unsafe"

// Kernels copy more than they need, so they stop this far from the ends of a block. A sequence
// that starts before the margins, and the early copy of the next one's literals, reach at most
// 37+34 bytes into the source's and 32+128+32 into the destination's.
const (
	srcMargin = 72
	dstMargin = 192
)

// maxStreams is how many blocks a kernel can advance in turn.
const maxStreams = 3

// A stream is a block being decoded by a kernel. Between calls it rests at a sequence's start.
type stream struct {
	in, out           unsafe.Pointer
	inLimit, outLimit unsafe.Pointer // where the margins start
	start             unsafe.Pointer // of the output
	block             int
}

func decodeAs(style style, blocks []Block) (bad int) {
	var streams [maxStreams]stream
	table := patternTable()
	for active, next := 0, 0; ; active-- {
		for ; active < maxStreams && next < len(blocks); next++ {
			b := blocks[next]
			if len(b.Src) <= srcMargin || len(b.Dst) <= dstMargin {
				if !finish(b, 0, 0) {
					return next
				}
				continue
			}
			in, out := unsafe.Pointer(&b.Src[0]), unsafe.Pointer(&b.Dst[0])
			outLimit := unsafe.Add(out, max(len(b.Dst)-max(dstMargin, b.Unneeded), 1))
			streams[active] = stream{in, out, unsafe.Add(in, len(b.Src)-srcMargin), outLimit, out, next}
			active++
		}
		if active == 0 {
			return -1
		}
		s := &streams[style.advance(&streams, active, table)]
		b := blocks[s.block]
		if !finish(b, distance(unsafe.Pointer(&b.Src[0]), s.in), distance(s.start, s.out)) {
			return s.block
		}
		*s = streams[active-1]
	}
}

func distance(from, to unsafe.Pointer) int { return int(uintptr(to) - uintptr(from)) }
