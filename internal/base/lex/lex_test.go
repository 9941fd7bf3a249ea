package lex

import (
	"slices"
	"strings"
	"testing"
)

// describe lists the tokens, with a letter for the kinds that have values.
func describe(source string) string {
	var out []string
	lexer := New(source)
	for token := lexer.Next(); token.Kind != EOF; token = lexer.Next() {
		prefix := map[Kind]string{Invalid: "!", Word: "w:", QuotedName: "q:", Number: "n:", String: "s:"}[token.Kind]
		out = append(out, prefix+token.Text)
	}
	return strings.Join(out, " ")
}

func TestTokens(t *testing.T) {
	for source, want := range map[string]string{
		"\uFEFFa\r\n-- b\n# c\n#!d\n// e\n/* /* f */ */\u00a0g": "w:a w:g",
		"1 1.5e-3 + .5 + 1. 1_000 0xFF 0x1p-2 0b10":             "n:1 n:1.5e-3 + n:.5 + n:1. n:1000 n:0xFF n:0x1p-2 n:0b10",
		"03755_t 1e 0xZ 1__0 db.1a $1 a$b":                      "w:03755_t w:1e w:0xZ w:1__0 w:db . w:1a w:$1 w:a$b",
		"t.1.2 f().1 SELECT .5":                                 "w:t . n:1 . n:2 w:f ( ) . n:1 w:SELECT n:.5",
		`'a''b\'c' '\x41\n\N\d\%\/'`:                            "s:a'b'c s:A\n\\d\\%/",
		"`a``b` \"c d\" ‘e’ “f”":                                "q:a`b q:c d s:e q:f",
		"x'6869' X'9' b'1101000' $$a'$$ $t$ $$ $t$ $u$":         "s:hi s:\t s:h s:a' s: $$  w:$u$",
		`<=> <= <> != == -> :: : || \? ?`:                       `<=> <= <> != == -> :: : || \? ?`,
		"'a":                                                    "!the quote is not closed",
		`'a\`:                                                   "!the quote is not closed",
		`'\x4'`:                                                 `!\x needs two hexadecimal digits`,
		"/* /* */":                                              "!the comment is not closed",
		"``":                                                    "!the quoted name is empty",
		"1.5x":                                                  "!the number is malformed",
		"a..00":                                                 "w:a . n:.00",
		"b'2'":                                                  "!the string has a digit that is not of its base",
		"a | b":                                                 `w:a !unexpected character "|" w:b`,
	} {
		if got := describe(source); got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestOrdinaryTokensDoNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		lexer := New("SELECT `a`, 1.5, 'text' /* c */ FROM t WHERE b >= $1")
		for lexer.Next().Kind != EOF {
			continue
		}
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func TestQuoting(t *testing.T) {
	got := []string{QuoteName("a_1"), QuoteName("1a"), QuoteName("Null"), QuoteName("a`.b"), BackQuote("a"), QuoteString("it's\n\\")}
	want := []string{"a_1", "`1a`", "`Null`", "`a\\`.b`", "`a`", `'it\'s\n\\'`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorAtCountsCharacters(t *testing.T) {
	const want = "syntax error at line 2, column 3: no 1"
	if got := ErrorAt("a\r\néé!", 7, "no %d", 1).Error(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzLexer(f *testing.F) {
	f.Add("SELECT t.1, 0x1p3, 'a\\x41''', `b`, $t$c$t$, x'00' /* d */ -- e")
	f.Fuzz(func(t *testing.T, source string) {
		lexer, end := New(source), 0
		for token := lexer.Next(); token.Kind != EOF; token = lexer.Next() {
			if token.Pos < end || token.End <= token.Pos || token.End > len(source) {
				t.Fatalf("the token %+v does not follow position %d", token, end)
			}
			end = token.End
		}
		for _, quoted := range []string{QuoteString(source), QuoteName(source)} {
			lexer = New(quoted)
			if token := lexer.Next(); source != "" && (token.Text != source || token.End != len(quoted)) {
				t.Errorf("%s is read as %+v", quoted, token)
			}
		}
	})
}
