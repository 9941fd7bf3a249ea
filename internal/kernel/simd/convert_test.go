package simd

import "testing"

func checkConvert[R, T Number](b bench, src []T) {
	dst := guarded(b, 0, make([]R, len(src)))
	Convert(dst, src)
	for i := range src {
		if dst[i] != R(src[i]) {
			b.Fatalf("%T %v, row %d of %d, became %T %v", src[i], src[i], i, len(src), dst[i], dst[i])
		}
	}
}

func checkConvertFrom[T Integer](b bench, n int) {
	src := guarded(b, 1, make([]T, n))
	for i := range src {
		src[i] = T(b.Uint64())
	}
	checkConvert[uint8](b, src)
	checkConvert[int16](b, src)
	checkConvert[uint32](b, src)
	checkConvert[int64](b, src)
	checkConvert[float32](b, src)
	checkConvert[float64](b, src)
}

func TestConvert(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		for _, check := range []func(bench, int){
			checkConvertFrom[uint8], checkConvertFrom[uint16], checkConvertFrom[uint32], checkConvertFrom[uint64],
			checkConvertFrom[int8], checkConvertFrom[int16], checkConvertFrom[int32], checkConvertFrom[int64],
		} {
			check(b, n)
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	short, long, floats := make([]int16, benchRows), make([]int64, benchRows), make([]float64, benchRows)
	benchmarkLevels(b, "extend", 2*benchRows, func() { Convert(long, short) })
	benchmarkLevels(b, "narrow", 8*benchRows, func() { Convert(short, long) })
	benchmarkLevels(b, "float", 2*benchRows, func() { Convert(floats, short) })
}
