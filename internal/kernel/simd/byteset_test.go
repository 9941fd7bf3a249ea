package simd

import (
	"bytes"
	"slices"
	"testing"
)

func TestByteSets(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		var members [3][256]bool
		var sets [3]ByteSet
		for k, oneIn := range []int{1 + b.IntN(100), 2, 3} {
			for i := range members[k] {
				members[k][i] = b.IntN(oneIn) == 0
			}
			sets[k] = NewByteSet(func(c byte) bool { return members[k][c] })
		}
		for _, spare := range []int{0, Slack - 1, Slack} {
			text := guarded(b, 1, make([]byte, n+spare))
			for i := range text {
				text[i] = byte(b.Uint32())
			}
			text = text[:n]
			mask := b.newMask(n + spare)[:n]
			sets[0].Mark(mask, text)
			b.checkMask("Mark", mask, func(i int) bool { return members[0][text[i]] })
			if got, want := sets[0].Index(text), slices.Index(append(slices.Clone(mask), 1), 1); got != want {
				b.Fatalf("Index is %d of %d, want %d", got, n, want)
			}
			want := 0
			for want+2 < n && (!members[0][text[want]] || !members[1][text[want+1]] || !members[2][text[want+2]]) {
				want++
			}
			if got := IndexSequence(sets[:], text); got != want {
				b.Fatalf("IndexSequence is %d of %d, want %d", got, n, want)
			}
		}
	})
}

func BenchmarkByteSets(b *testing.B) {
	digits := NewByteSet(func(c byte) bool { return c-'0' < 10 })
	text, mask := bytes.Repeat([]byte("x"), benchRows+Slack)[:benchRows], make([]uint8, benchRows+Slack)
	benchmarkLevels(b, "Index", benchRows, func() { digits.Index(text) })
	benchmarkLevels(b, "Mark", benchRows, func() { digits.Mark(mask, text) })
	benchmarkLevels(b, "IndexSequence", benchRows, func() { IndexSequence([]ByteSet{digits, digits, digits}, text) })
}
