package simd

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
)

func TestHashDependsOnlyOnTheString(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		v, hashes := b.vector(n, letters), guarded(b, 0, make([]uint64, n))
		HashStrings(hashes, v.offsets, v.data)
		for i, got := range hashes {
			if want := Hash(guarded(b, 3, v.at(i))); got != want {
				b.Fatalf("%q hashes to %x in a vector and %x alone", v.at(i), got, want)
			}
		}
	})
}

func TestHashSpreadsSimilarStrings(t *testing.T) {
	EachLevel(func(l Level) {
		var hashes []uint64
		for n := range 200 {
			s := make([]byte, n)
			hashes = append(hashes, Hash(s))
			for bit := range 8 * n {
				s[bit/8] ^= 1 << (bit % 8)
				hashes = append(hashes, Hash(s))
				s[bit/8] = 0
			}
		}
		for i := range 50_000 {
			hashes = append(hashes, Hash(fmt.Appendf(nil, "%d", 10+i)), Hash(fmt.Appendf(nil, "https://example.com/%d/item?id=%d", i/200, i%200)))
		}
		for shift := 0; shift < 64; shift += 8 {
			var buckets [256]int
			for _, h := range hashes {
				buckets[uint8(h>>shift)]++
			}
			if lo, hi, mean := slices.Min(buckets[:]), slices.Max(buckets[:]), len(hashes)/256; lo < mean*8/10 || hi > mean*12/10 {
				t.Errorf("%v: bits from %d fill buckets with %d to %d", l, shift, lo, hi)
			}
		}
		slices.Sort(hashes)
		if collisions := len(hashes) - len(slices.Compact(hashes)); collisions > 0 {
			t.Errorf("%v: %d collisions", l, collisions)
		}
	})
}

func TestCRCWords(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		s := guarded(b, 0, make([]byte, 8+n))
		for i := range s {
			s[i] = byte(b.Uint32())
		}
		words := slices.Concat(s[:max(8, (n+7)/8*8)], s[n:])
		if got, want := CRCWords(s), ^crc32.Checksum(words, crc32.MakeTable(crc32.Castagnoli)); got != want {
			b.Fatalf("%d bytes give %x, want %x", len(s), got, want)
		}
	})
}

func BenchmarkCRCWords(b *testing.B) {
	s := make([]byte, 45)[1:]
	benchmarkLevels(b, "44", len(s), func() { CRCWords(s) })
}
