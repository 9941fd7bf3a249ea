package pattern

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
)

func naiveLike(like, s []rune) bool {
	switch {
	case len(like) == 0:
		return len(s) == 0
	case like[0] == '%':
		return naiveLike(like[1:], s) || len(s) > 0 && naiveLike(like, s[1:])
	}
	return len(s) > 0 && (like[0] == '_' || like[0] == s[0]) && naiveLike(like[1:], s[1:])
}

func checkLike(t *testing.T, like string, anyCase bool, texts ...string) {
	t.Helper()
	p, err := Like(like, '\\', anyCase)
	if err != nil {
		t.Fatal(err)
	}
	runes := func(s string) []rune {
		if anyCase {
			s = strings.ToLower(s)
		}
		return []rune(s)
	}
	mask := make([]uint8, len(texts))
	p.Mark(nil, mask, vector.OfStrings(texts...))
	for row, s := range texts {
		if want := naiveLike(runes(like), runes(s)); want != (mask[row] == 1) || want != p.Match([]byte(s)) {
			t.Fatalf("%q LIKE %q, any case %v: want %v", s, like, anyCase, want)
		}
	}
}

func TestLikeAgreesWithItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 3000 {
		like := randomText(r, "a", "a", "%", "%", "_", "é", "A.", "aaaaaaaa")
		like = string([]rune(like)[:r.IntN(utf8.RuneCountInString(like)+1)])
		texts := []string{strings.NewReplacer("%", "", "_", "é").Replace(like)}
		for range 10 {
			texts = append(texts, randomText(r, "a", "a", "É", "é", "A.", "\n", "aaaa"))
		}
		checkLike(t, like, i%2 == 0, texts...)
	}
}

func FuzzLike(f *testing.F) {
	f.Add("%a_é%", "xabé")
	f.Fuzz(func(t *testing.T, like, s string) {
		if utf8.ValidString(like) && utf8.ValidString(s) && !strings.Contains(like, `\`) && strings.Count(like, "%") < 5 && len(s) < 50 {
			checkLike(t, like, false, s)
		} else if p, err := Like(like, '\\', true); err == nil {
			p.Match([]byte(s))
		}
	})
}

func BenchmarkLike(b *testing.B) {
	column := urls()
	arena, mask := vector.NewArena(nil), make([]uint8, column.Len())
	for _, like := range []string{"%basket%", "%site77%", "https://www%", "%77", "%site77%id=1%", "%BASKET%"} {
		b.Run(like, func(b *testing.B) {
			p, _ := Like(like, '\\', like != strings.ToLower(like))
			for b.Loop() {
				p.Mark(arena, mask, column)
				arena.Rewind(vector.Mark{})
			}
			reportRows(b, column)
		})
	}
}

func TestLowerByTableEqualsLowerByRune(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for r := range rune(0x1f000) {
		s := utf8.AppendRune([]byte{byte(random.Uint32()) | 0x80}[:r%2], r)
		s = utf8.AppendRune(append(s, byte(random.Uint32())), random.Int32N(0x600))
		want := make([]byte, len(s))
		SwapCase(want, s, 'A')
		lowerBeyondASCII(want)
		if got := UnicodeCase.Lower(nil, vector.OfStrings(string(s))).Data; !bytes.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", s, got, want)
		}
	}
}
