package simd

import "testing"

func checkPairwise[T uint64 | float64](b bench, n int, op Operation, want func(x, y T) T) {
	for _, lengths := range [][2]int{{n, n}, {1, n}, {n, 1}} {
		dst, x, y := guarded(b, 0, make([]T, n)), guarded(b, 1, make([]T, lengths[0])), guarded(b, 2, make([]T, lengths[1]))
		for _, operand := range [][]T{x, y} {
			for i := range operand {
				operand[i] = T(b.Uint64() | 1)
			}
		}
		Pairwise(dst, x, y, op)
		for i, got := range dst {
			if x, y := x[i%len(x)], y[i%len(y)]; got != want(x, y) {
				b.Fatalf("operation %d of %v and %v, row %d of %d, gave %v", op, x, y, i, n, got)
			}
		}
	}
}

func TestPairwise(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		checkPairwise(b, n, Add, func(x, y uint64) uint64 { return x + y })
		checkPairwise(b, n, Subtract, func(x, y uint64) uint64 { return x - y })
		checkPairwise(b, n, Multiply, func(x, y uint64) uint64 { return x * y })
		checkPairwise(b, n, BitAnd, func(x, y uint64) uint64 { return x & y })
		checkPairwise(b, n, BitOr, func(x, y uint64) uint64 { return x | y })
		checkPairwise(b, n, BitXor, func(x, y uint64) uint64 { return x ^ y })
		checkPairwise(b, n, Add, func(x, y float64) float64 { return x + y })
		checkPairwise(b, n, Subtract, func(x, y float64) float64 { return x - y })
		checkPairwise(b, n, Multiply, func(x, y float64) float64 { return x * y })
		checkPairwise(b, n, Divide, func(x, y float64) float64 { return x / y })
	})
}

func BenchmarkPairwise(b *testing.B) {
	words, floats := make([]uint64, benchRows), make([]float64, benchRows)
	benchmarkLevels(b, "add words", 8*benchRows, func() { Pairwise(words, words, words, Add) })
	benchmarkLevels(b, "divide floats", 8*benchRows, func() { Pairwise(floats, floats, []float64{3}, Divide) })
}
