//go:build !purego

package lz4

import (
	"bytes"
	"testing"
	"unsafe"
)

func kernels() []decoder {
	return []decoder{{"repeat32", func(blocks []Block) int { return decodeAs(style{}, blocks) }}}
}

func TestPatternsAreIndexedByAShift(t *testing.T) {
	if size := unsafe.Sizeof(pattern{}); size != 1<<6 {
		t.Errorf("a pattern has %d bytes", size)
	}
}

// The careful decoder takes over wherever the kernel stops, so no other test sees it stop early.
func TestKernelReachesTheMargin(t *testing.T) {
	for _, c := range columns {
		want := c.make()[:c.frame]
		b := compressed(want, c.frame)
		in, out := unsafe.Pointer(&b.Src[0]), unsafe.Pointer(&b.Dst[0])
		streams := [maxStreams]stream{{in, out, unsafe.Add(in, len(b.Src)-srcMargin), unsafe.Add(out, len(b.Dst)-dstMargin), out, 0}}
		advanceRepeat32(&streams, 1, patternTable())
		if done := distance(out, streams[0].out); done < c.frame*9/10 || !bytes.Equal(b.Dst[:done], want[:done]) {
			t.Errorf("%s: %d of %d bytes decoded, or some wrongly", c.name, done, c.frame)
		}
	}
}
