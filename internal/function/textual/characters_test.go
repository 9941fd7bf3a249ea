package textual

import (
	"math/rand/v2"
	"testing"
	"unicode/utf8"
)

func TestCharactersAWordAtATime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "я", "—", "😀", "\x80", "\xd0", "\xe2\x80", "\xf0", "\xff"}
	for round := range 5000 {
		var s []byte
		for range r.IntN(30) {
			s = append(s, pieces[r.IntN([]int{1, 2, 4, len(pieces)}[round%4])]...)
		}
		starts := 0
		for _, b := range s {
			starts += int(Flag(utf8.RuneStart(b)))
		}
		if got := CountCharacters(s); got != starts {
			t.Fatalf("%q has %d characters, want %d", s, got, starts)
		}
		for n, at := 0, 0; n < 32; n++ {
			if got := SkipSequences(s, n); got != min(at, len(s)) {
				t.Fatalf("%d characters of %q end at %d, want %d", n, s, got, at)
			}
			if at < len(s) {
				at += int(sequenceLengths[s[at]>>3])
			}
		}
	}
}
