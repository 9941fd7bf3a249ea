package simd

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		v := b.vector(n, []string{"ab", "aaaaaaab", "/.ая", letters}[b.IntN(4)])
		for _, length := range []int{0, 1, 2, 3, 4, 7, 8, 9, 17, 31, 32, 33, 70} {
			start := b.IntN(len(v.data) + 1)
			needle := guarded(b, 3, v.data[start:min(start+length, len(v.data))])
			if len(needle) > 0 && b.IntN(3) == 0 {
				needle[b.IntN(len(needle))]++
			}
			if got, want := Index(v.data, needle), bytes.Index(v.data, needle); got != want {
				b.Fatalf("Index of %q = %d, want %d", needle, got, want)
			}
			mask := b.newMask(n)
			Contains(mask, v.offsets, v.data, needle)
			b.checkMask("Contains "+string(needle), mask, func(i int) bool { return bytes.Contains(v.at(i), needle) })
		}
	})
}

func FuzzIndex(f *testing.F) {
	f.Add([]byte(strings.Repeat("абв ", 40)+"где"), []byte("где"))
	f.Fuzz(func(t *testing.T, haystack, needle []byte) {
		EachLevel(func(l Level) {
			if got, want := Index(haystack, needle), bytes.Index(haystack, needle); got != want {
				t.Errorf("%v: got %d, want %d", l, got, want)
			}
		})
	})
}

func BenchmarkContains(b *testing.B) {
	for _, c := range []struct{ name, alphabet, needle string }{
		{"latin", letters, "google"},
		{"cyrillic", "абвгдежзиклмнопрстуфхцчшыэюя ", "погода"},
		{"frequent", letters, "go"},
	} {
		rng, alphabet, v := rand.New(rand.NewPCG(1, 2)), []rune(c.alphabet), vector{offsets: []int{0}}
		for range benchRows {
			for range rng.IntN(100) {
				v.data = append(v.data, string(alphabet[rng.IntN(len(alphabet))])...)
			}
			v.offsets = append(v.offsets, len(v.data))
		}
		mask, needle := make([]uint8, benchRows), NewNeedle([]byte(c.needle))
		benchmarkLevels(b, c.name, len(v.data), func() { needle.Contains(mask, v.offsets, v.data) })
	}
}
