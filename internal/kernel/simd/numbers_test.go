package simd

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// integer favours the values at which signed and unsigned order wrap.
func integer[T Integer](b bench) T {
	if b.IntN(2) == 0 {
		return T(b.Uint64())
	}
	return T(uint64(b.IntN(2))<<(8*laneOf[T]().width-1)) + T(b.IntN(5)) - 2
}

func float[T float32 | float64](b bench) T {
	special := []float64{
		0, math.Copysign(0, -1), 1, 1 + 0x1p-23, 1 + 0x1p-52, -1, math.NaN(), math.Inf(1), math.Inf(-1),
		math.MaxFloat32, -math.MaxFloat64, math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat64, b.NormFloat64(),
	}
	return T(special[b.IntN(len(special))])
}

func checkCompare[T Number](b bench, n int, random func(bench) T) []T {
	values := guarded(b, 1, make([]T, n))
	for i := range values {
		values[i] = random(b)
	}
	for op := Equal; op <= GreaterOrEqual; op++ {
		mask, c := b.newMask(n), random(b)
		Compare(mask, values, op, c)
		b.checkMask(fmt.Sprintf("%T op %d with %v", c, op, c), mask, func(i int) bool {
			v := values[i]
			return [...]bool{v == c, v != c, v < c, v <= c, v > c, v >= c}[op]
		})
	}
	return values
}

func checkIntegers[T Integer](b bench, n int) {
	values := checkCompare(b, n, integer[T])
	mask, lo, hi := b.newMask(n), integer[T](b), integer[T](b)
	Between(mask, values, lo, hi)
	b.checkMask(fmt.Sprintf("%T between %v and %v", lo, lo, hi), mask, func(i int) bool { return lo <= values[i] && values[i] <= hi })

	var sum uint64
	for i := range values {
		if n%2 == 0 {
			values[i] = T(b.Uint64()) // so that the extremes are in one place only
		}
		sum += uint64(values[i])
	}
	if got := Sum(values); got != sum {
		b.Fatalf("Sum(%T%v) = %d, want %d", values, values, got, sum)
	}
	if n > 0 {
		if lo, hi := MinMax(values); lo != slices.Min(values) || hi != slices.Max(values) {
			b.Fatalf("MinMax(%T%v) = %d, %d", values, values, lo, hi)
		}
	}
}

func TestNumbers(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		checkIntegers[int8](b, n)
		checkIntegers[int16](b, n)
		checkIntegers[int32](b, n)
		checkIntegers[int64](b, n)
		checkIntegers[uint8](b, n)
		checkIntegers[uint16](b, n)
		checkIntegers[uint32](b, n)
		checkIntegers[uint64](b, n)
		checkCompare(b, n, float[float32])
		checkCompare(b, n, float[float64])
	})
}

func TestPrefetchStaysWithinItsHashes(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		table, hashes := []int{1, 2, 3, 4}, guarded(b, 1, slices.Repeat([]uint64{b.Uint64()}, n))
		if Prefetch(table, hashes, uint(n%64)); !slices.Equal(table, []int{1, 2, 3, 4}) {
			b.Fatalf("the table became %v", table)
		}
	})
}

func benchmarkIntegers[T Integer](b *testing.B) {
	values, mask := make([]T, benchRows), make([]uint8, benchRows)
	name, size := fmt.Sprintf("/%T", T(0)), len(bytesOf(values))
	benchmarkLevels(b, "Compare"+name, size, func() { Compare(mask, values, Less, 3) })
	benchmarkLevels(b, "Sum"+name, size, func() { Sum(values) })
	benchmarkLevels(b, "MinMax"+name, size, func() { MinMax(values) })
}

func BenchmarkNumbers(b *testing.B) {
	benchmarkIntegers[uint8](b)
	benchmarkIntegers[int16](b)
	benchmarkIntegers[int32](b)
	benchmarkIntegers[int64](b)
	values, mask := make([]float64, benchRows), make([]uint8, benchRows)
	benchmarkLevels(b, "Compare/float64", 8*benchRows, func() { Compare(mask, values, Less, 3) })
}
