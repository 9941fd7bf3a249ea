package condition

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLogic(t *testing.T) {
	and := func(a, b Outcomes) Outcomes {
		switch {
		case a == False || b == False:
			return False
		case a == Null || b == Null:
			return Null
		}
		return True
	}
	for left := True; left <= Anything; left++ {
		for right := True; right <= Anything; right++ {
			var want Outcomes
			for _, a := range []Outcomes{True, False, Null} {
				for _, b := range []Outcomes{True, False, Null} {
					if left&a != 0 && right&b != 0 {
						want |= and(a, b)
					}
				}
			}
			if got := exactly(left).and(exactly(right)); got != exactly(want) {
				t.Errorf("%03b AND %03b = %06b, want %03b twice", left, right, got, want)
			}
		}
	}
	if got := exactly(True | Null).not(); got != exactly(False|Null) {
		t.Errorf("NOT (true or NULL) = %06b", got)
	}
}

func TestLike(t *testing.T) {
	for _, c := range []struct {
		pattern, prefix string
		sufficient      bool
		tokens          string
	}{
		{"ab%", "ab", true, ""},
		{"ab%%", "ab", true, ""},
		{"ab", "ab", false, "ab"},
		{"ab_%", "ab", false, ""},
		{`ab\%`, "ab%", false, "ab"},
		{`ab\%%`, "ab%", true, "ab"},
		{`ab\\%`, `ab\`, true, "ab"},
		{"a b_c d%e f", "a b", false, "a f"},
		{"%a b c%", "", false, "b"},
	} {
		var tokens []string
		for _, fragment := range likeFragments(c.pattern) {
			tokens = append(tokens, fragment.Tokens()...)
		}
		if prefix, sufficient := likePrefix(c.pattern); prefix != c.prefix || sufficient != c.sufficient || strings.Join(tokens, " ") != c.tokens {
			t.Errorf("%s gives %q, %v and %q", c.pattern, prefix, sufficient, tokens)
		}
	}
}

func TestNgrams(t *testing.T) {
	for text, want := range map[string][]string{"ещё!": {"ещё", "щё!"}, "ab": nil, "abc\xff": nil} {
		if got := (Fragment{Text: text}).Ngrams(3); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// A string that is made to match a pattern holds every token that the pattern is said to need.
func FuzzLikeTokens(f *testing.F) {
	f.Add(`a b%c d_e \% f`, "x")
	f.Fuzz(func(t *testing.T, pattern, filler string) {
		var texts, needed []string
		for _, fragment := range likeFragments(pattern) {
			texts, needed = append(texts, fragment.Text), append(needed, fragment.Tokens()...)
		}
		held := Fragment{strings.Join(texts, filler), true, true}.Tokens()
		for _, token := range needed {
			if !slices.Contains(held, token) {
				t.Errorf("%q needs %q, but a match has %q", pattern, token, held)
			}
		}
	})
}

// Every string that a regular expression matches holds all of one list of its fragments.
func FuzzRegexpFragments(f *testing.F) {
	f.Add(`^req(123|301)+: (ok|)$`, "req301123: ")
	f.Add(`a(b|c.d)e|(?i)f`, "xacxde")
	f.Add(`^ab(c|d) e$`, "abd e")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if matched, _ := regexp.MatchString(pattern, text); !matched {
			return
		}
		lacks := func(f Fragment) bool {
			return !strings.Contains(text, f.Text) || f.Starts && !strings.HasPrefix(text, f.Text) || f.Ends && !strings.HasSuffix(text, f.Text)
		}
		lists := regexpFragments(parseRegexp(pattern))
		holds := slices.ContainsFunc(lists, func(list []Fragment) bool { return !slices.ContainsFunc(list, lacks) })
		if !holds || !strings.HasPrefix(text, regexpPrefix(pattern)) {
			t.Errorf("%q matches %q, but needs %+v", pattern, text, lists)
		}
	})
}
