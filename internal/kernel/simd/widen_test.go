package simd

import "testing"

func checkWiden[T uint8 | uint16](b bench, n int) {
	dst, src := guarded(b, 0, make([]uint32, n)), guarded(b, 1, make([]T, n))
	var want T
	for i := range src {
		src[i] = T(b.Uint64())
		want = max(want, src[i])
	}
	if got := Widen(dst, src); got != want {
		b.Fatalf("the greatest of %v is %d", src, got)
	}
	for i := range src {
		if dst[i] != uint32(src[i]) {
			b.Fatalf("%T %d of %d became %d, want %d", want, i, n, dst[i], src[i])
		}
	}
}

func TestWiden(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		checkWiden[uint8](b, n)
		checkWiden[uint16](b, n)
	})
}

func BenchmarkWiden(b *testing.B) {
	dst, bytes, words := make([]uint32, benchRows), make([]uint8, benchRows), make([]uint16, benchRows)
	benchmarkLevels(b, "uint8", benchRows, func() { Widen(dst, bytes) })
	benchmarkLevels(b, "uint16", 2*benchRows, func() { Widen(dst, words) })
}
