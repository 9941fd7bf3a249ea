package simd

import (
	"bytes"
	"testing"
)

func TestReachHeads(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		// Strings are alike for long, and differ by bytes on both sides of the sign bit.
		random := func() []byte {
			return append(bytes.Repeat([]byte{'a'}, b.IntN(4)*21), []byte{0, 1, 'a', 0xfe, 0xff}[b.IntN(5):][:b.IntN(2)]...)
		}
		flip, held, heads := uint8(n%2*0xff), make([][]byte, 5), make([]Head, 5)
		for i := range held {
			held[i] = random()
			heads[i] = HeadOf(held[i], flip)
		}
		offsets, data, which, mask := []int{0}, []byte{}, make([]uint32, n), b.newMask(n)
		for i := range which {
			data = append(data, random()...)
			offsets, which[i] = append(offsets, len(data)), b.Uint32N(5)
		}
		ReachHeads(mask, guarded(b, 1, offsets), guarded(b, 2, data), flip, guarded(b, 3, heads), guarded(b, 4, which))
		b.checkMask("ReachHeads", mask, func(row int) bool {
			order := bytes.Compare(bytes.TrimRight(data[offsets[row]:offsets[row+1]], "\x00"), bytes.TrimRight(held[which[row]], "\x00"))
			return order == 0 || order > 0 == (flip == 0)
		})
	})
}

func BenchmarkReachHeads(b *testing.B) {
	mask, offsets, which, heads := make([]uint8, benchRows), make([]int, benchRows+1), make([]uint32, benchRows), make([]Head, 1000)
	for i := range benchRows {
		offsets[i+1], which[i] = offsets[i]+30+i*i%71, uint32(i*i%len(heads))
	}
	data := make([]byte, offsets[benchRows])
	benchmarkLevels(b, "urls", len(data), func() { ReachHeads(mask, offsets, data, 0, heads, which) })
}
