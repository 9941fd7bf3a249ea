package simd

import (
	"bytes"
	"testing"
)

func TestMarkUnequal(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		for _, width := range []int{1, 2, 4, 8, 16} {
			mask, data := guarded(b, 0, make([]uint8, n)), guarded(b, 1, make([]byte, (n+1)*width))
			for i := range data {
				data[i] = bit(b.IntN(4*width) == 0)
			}
			for i := 0; i < n; i += 7 {
				mask[i] = 1
			}
			MarkUnequal(mask, data, width)
			b.checkMask("MarkUnequal", mask, func(i int) bool {
				return i%7 == 0 || !bytes.Equal(data[i*width:][:width], data[(i+1)*width:][:width])
			})
		}
	})
}

func BenchmarkMarkUnequal(b *testing.B) {
	mask, data := make([]uint8, benchRows), make([]byte, 8*benchRows+8)
	benchmarkLevels(b, "64", 8*benchRows, func() { MarkUnequal(mask, data, 8) })
}
