package simd

import (
	"bytes"
	"fmt"
	"testing"
)

func TestCompress(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		for width := 1; width <= 8; width *= 2 {
			values, mask, want := guarded(b, 0, make([]byte, n*width)), guarded(b, 1, make([]uint8, n)), []byte{}
			for i := range values {
				values[i] = byte(b.Uint32())
			}
			for i, share := 0, b.IntN(5); i < n; i++ {
				if b.IntN(4) < share {
					mask[i], want = uint8(1+b.IntN(255)), append(want, values[i*width:][:width]...)
				}
			}
			dst := guarded(b, 2, make([]byte, len(want)+Slack))
			done := Compress(dst, values, width, mask)
			hasKernel := Current() == AVX512 && n >= 16 || Current().String() == "neon" && width == 1 && n >= 64
			if done != hasKernel || done && !bytes.Equal(dst[:len(want)], want) {
				b.Fatalf("%d values of %d bytes gave %t and %v, want %v", n, width, done, dst, want)
			}
		}
	})
}

// BenchmarkCompress gathers at the levels that have no kernel.
func BenchmarkCompress(b *testing.B) {
	dst, values, mask := make([]uint64, benchRows+Slack), make([]uint64, benchRows), make([]uint8, benchRows)
	for _, every := range []int{1, 2, 4, 8} {
		for i := range mask {
			mask[i] = bit(i%every == 0)
		}
		rows := Rows(nil, mask)
		benchmarkLevels(b, fmt.Sprint("1 in ", every), 8*benchRows, func() {
			if !Compress(bytesOf(dst), bytesOf(values), 8, mask) {
				for i, row := range rows {
					dst[i] = values[row]
				}
			}
		})
	}
}
