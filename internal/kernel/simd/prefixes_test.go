package simd

import (
	"encoding/binary"
	"testing"
)

func TestPrefixes(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		offsets := []int{0}
		for i := range n {
			offsets = append(offsets, offsets[i]+b.IntN(12))
		}
		data := make([]byte, offsets[n])
		for i := range data {
			data[i] = byte(b.Uint32())
		}
		words, flip := guarded(b, 0, make([]uint64, n)), b.Uint64()
		Prefixes(words, guarded(b, 1, offsets), guarded(b, 2, data), flip)
		for i, got := range words {
			var padded [8]byte
			copy(padded[:], data[offsets[i]:offsets[i+1]])
			if want := binary.BigEndian.Uint64(padded[:]) ^ flip; got != want {
				b.Fatalf("string %d of %d: got %x, want %x", i, n, got, want)
			}
		}
	})
}

func BenchmarkPrefixes(b *testing.B) {
	words, offsets := make([]uint64, benchRows), make([]int, benchRows+1)
	for i := range benchRows {
		offsets[i+1] = offsets[i] + i*i%13
	}
	data := make([]byte, offsets[benchRows])
	benchmarkLevels(b, "short", 8*benchRows, func() { Prefixes(words, offsets, data, 0) })
}
