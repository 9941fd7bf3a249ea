package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomMask(rng *rand.Rand, n, percent int) []uint8 {
	mask := make([]uint8, n)
	for i := range mask {
		if rng.IntN(100) < percent {
			mask[i] = []uint8{1, 2, 0x80, 0xff}[rng.IntN(4)]
		}
	}
	return mask
}

func TestMasks(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		for _, percent := range []int{0, 3, 50, 100} {
			x, y := guarded(b, 1, randomMask(b.Rand, n, percent)), guarded(b, 2, randomMask(b.Rand, n, 50))
			got := b.newMask(n)
			And(got, x, y)
			b.checkMask("And", got, func(i int) bool { return x[i] != 0 && y[i] != 0 })
			Or(got, x, y)
			b.checkMask("Or", got, func(i int) bool { return x[i] != 0 || y[i] != 0 })
			AndNot(got, x, y)
			b.checkMask("AndNot", got, func(i int) bool { return x[i] != 0 && y[i] == 0 })
			Truth(got, x)
			b.checkMask("Truth", got, func(i int) bool { return x[i] != 0 })
			Not(got, got)
			b.checkMask("Not", got, func(i int) bool { return x[i] == 0 })

			var want []uint32
			for i := range x {
				if x[i] != 0 {
					want = append(want, uint32(i))
				}
			}
			if rows := Rows(guarded(b, 3, make([]uint32, n)), x); !slices.Equal(rows, want) || Count(x) != len(want) {
				b.Fatalf("mask %v: Rows = %v, Count = %d", x, rows, Count(x))
			}
		}
	})
}

func BenchmarkMasks(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, dst, rows := randomMask(rng, benchRows, 50), make([]uint8, benchRows), make([]uint32, benchRows)
	benchmarkLevels(b, "And", benchRows, func() { And(dst, x, x) })
	benchmarkLevels(b, "Count", benchRows, func() { Count(x) })
	for _, percent := range []int{1, 15, 90} {
		mask := randomMask(rng, benchRows, percent)
		benchmarkLevels(b, fmt.Sprintf("Rows/%d%%", percent), benchRows, func() { Rows(rows, mask) })
	}
}
