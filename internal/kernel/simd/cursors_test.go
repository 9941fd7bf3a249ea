package simd

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// alike returns n strings that often equal the one before, or differ from it in one byte.
func (b bench) alike(n int) (offsets []int, data []byte) {
	offsets = []int{0}
	var s []byte
	for range n {
		if b.IntN(3) == 0 {
			s = bytes.Repeat([]byte{'a'}, b.IntN(1+b.IntN(200)))
		}
		if len(s) > 0 && b.IntN(2) == 0 {
			s[b.IntN(len(s))] = '/'
		}
		data = append(data, s...)
		offsets = append(offsets, len(data))
	}
	return guarded(b, 1, offsets), guarded(b, 2, data)
}

func TestCursors(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		offsets, data := b.alike(n)
		starts, ends := slices.Clone(offsets[:n]), offsets[1:]
		for i := range starts {
			starts[i] += b.IntN(ends[i] - starts[i] + 1)
		}
		text := strings.Repeat("a", 1+n%10)
		at, failed := guarded(b, 3, starts), guarded(b, 0, make([]uint8, n))
		SkipText(at, ends, data, text, failed, 1)
		b.checkMask("SkipText", failed, func(i int) bool {
			rest, found := bytes.CutPrefix(data[starts[i]:ends[i]], []byte(text))
			if at[i] != ends[i]-len(rest) {
				b.Fatalf("SkipText: row %d of %d moved by %d", i, n, at[i]-starts[i])
			}
			return !found
		})

		at, failed = guarded(b, 3, starts), guarded(b, 0, make([]uint8, n))
		SkipUntil(at, ends, data, '/', failed, n%3)
		b.checkMask("SkipUntil", failed, func(i int) bool {
			before, _, _ := bytes.Cut(data[starts[i]:ends[i]], []byte("/"))
			if at[i] != starts[i]+len(before) {
				b.Fatalf("SkipUntil: row %d of %d moved by %d", i, n, at[i]-starts[i])
			}
			return len(before) < n%3
		})
	})
}

func TestMarkChanges(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		offsets, data := b.alike(n + 1)
		mask := guarded(b, 0, make([]uint8, n))
		for i := 0; i < n; i += 7 {
			mask[i] = 1
		}
		MarkChanges(mask, offsets, data)
		b.checkMask("MarkChanges", mask, func(i int) bool {
			return i%7 == 0 || !bytes.Equal(data[offsets[i]:offsets[i+1]], data[offsets[i+1]:offsets[i+2]])
		})
	})
}

func BenchmarkCursors(b *testing.B) {
	offsets, data := []int{0}, []byte{}
	for i := range benchRows {
		data = append(data, "www.example.com/catalog"[i*i*i%11%2*4:]...)
		offsets = append(offsets, len(data))
	}
	at, mask := make([]int, benchRows), make([]uint8, benchRows)
	benchmarkLevels(b, "text", len(data), func() { copy(at, offsets); SkipText(at, offsets[1:], data, "www.", mask, 1) })
	benchmarkLevels(b, "until", len(data), func() { copy(at, offsets); SkipUntil(at, offsets[1:], data, '/', mask, 1) })
	benchmarkLevels(b, "changes", len(data), func() { MarkChanges(mask[1:], offsets, data) })
}
