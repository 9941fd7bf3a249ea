//go:build !amd64 || purego

package zstd

// Without kernels the library decodes. Only tests then run our decoder, which takes every step in Go.
func haveKernels() bool { return false }

func decodeRounds(pairs *[1 << codeBits]uint32, dst, src []byte, lanes *[4]lane, rounds int) {
	for i := range lanes {
		l := &lanes[i]
		for range rounds * roundBits / codeBits {
			entry := pairs[l.in.peek(src, codeBits)]
			dst[l.out], dst[l.out+1] = byte(entry>>8), byte(entry>>16)
			l.in.pos -= int(entry & 0xff)
			l.out += int(entry >> 24)
		}
	}
}

func runCommon(*sequences, []byte, []byte, []byte) bool { return true }
