package simd

import (
	"fmt"
	"testing"
)

func checkBits[T Integer](b bench, n int) {
	size := uint32(1 + b.IntN(1<<b.IntN(13)))
	least := uint64(T(b.Uint64())) >> (b.IntN(2) * 60)
	bitmap := guarded(b, 0, make([]uint32, size/32+1))
	for bit := range size {
		bitmap[bit/32] |= b.Uint32() & 1 << (bit % 32)
	}
	mask, values := guarded(b, 1, make([]uint8, n)), guarded(b, 2, make([]T, n))
	for i := range values {
		values[i] = T(least + uint64(b.IntN(int(size)+8)) - 4 + uint64(b.IntN(8)/7)<<b.IntN(64))
	}
	LookUpBits(mask, values, least, size, bitmap)
	for i, value := range values {
		at := uint64(value) - least
		if want := bit(at < uint64(size) && bitmap[at/32]>>(at%32)&1 != 0); mask[i] != want {
			b.Fatalf("%T %d among %d bits from %d gave %d", value, value, size, least, mask[i])
		}
	}
}

func TestLookUpBits(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		checkBits[int16](b, n)
		checkBits[int32](b, n)
		checkBits[uint32](b, n)
		checkBits[int64](b, n)
		checkBits[uint64](b, n)
	})
}

func BenchmarkLookUpBits(b *testing.B) {
	mask, narrow, wide := make([]uint8, benchRows), make([]int32, benchRows), make([]int64, benchRows)
	for _, size := range []uint32{1000, 200_000} {
		for i := range narrow {
			narrow[i] = int32(uint32(i) * 2654435761 % (size + size/4))
			wide[i] = int64(narrow[i])
		}
		bitmap := make([]uint32, size/32+1)
		benchmarkLevels(b, fmt.Sprint("int32/", size), 4*benchRows, func() { LookUpBits(mask, narrow, 0, size, bitmap) })
		benchmarkLevels(b, fmt.Sprint("int64/", size), 8*benchRows, func() { LookUpBits(mask, wide, 0, size, bitmap) })
	}
}
