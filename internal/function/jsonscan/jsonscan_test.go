package jsonscan

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"
	"unicode/utf8"
)

var scanner Scanner

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		` {"a" : [1, -2.5e3, {"b":null}, [], {}], "c\u00e9\"/": "\ud83d\ude00 long enough for a word", "d": true} `,
		`[1,]`, `{"a"}`, `01`, `-`, `"\x"`, `"é"`, `[[["]"]]]`, `1 2`, ``, `tru`, "\"\n\"", `1.`, `-0`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, s []byte) {
		v := scanner.Parse(s)
		if v == nil {
			if json.Valid(s) && utf8.Valid(s) && !stricter.Match(s) {
				t.Fatalf("refused %q", s)
			}
			return
		}
		var want, got any
		if err := json.Unmarshal(s, &want); err != nil {
			t.Fatalf("accepted %q: %v", s, err)
		}
		if err := json.Unmarshal(v.Append(nil), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q became %q", s, v.Append(nil))
		}
	})
}

// stricter matches what encoding/json may accept and Parse may not.
var stricter = regexp.MustCompile(`\d{19}|[eE]\+?\d{3}|\\u[dD]|(?s:.{1000})`)

func TestFindEqualsParseAndMember(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var value func(depth int) string
	value = func(depth int) string {
		if depth == 0 || random.IntN(5) == 0 {
			return []string{"1", `"a"`, "{}", "null", `[{"a":2}]`, "1", "7", "1", "2", "01"}[random.IntN(10)]
		}
		key := func() string { return []string{`"a"`, `"b"`, `"\u0061"`}[random.IntN(3)] }
		return "{" + key() + ": " + value(depth-1) + "," + key() + ":" + value(depth-1) + "}"
	}
	for range 3000 {
		document := []byte(value(3))
		var wantKey Value
		want, path := scanner.Parse(document), make([][]byte, random.IntN(4))
		for i := range path {
			path[i] = []byte{'a' + byte(random.IntN(2))}
			wantKey, want = want.Member(path[i])
		}
		if key, got := scanner.Find(document, path); string(got) != string(want) || string(key) != string(wantKey) {
			t.Fatalf("%s at %s: got %s, want %s", document, path, got, want)
		}
	}
}

func TestFinderEqualsScanner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	hits := 0
	for range 300 {
		form := pick(`{"a":?,"b":{"a":?, "b" : ?}}`, ` {"b":[{"a":?},?],"a":{},"a":?} `, `?`, `[[?],?]`, `{"a":{"b":{"a":?}}}`)
		finder := Finder{Path: bytes.Fields([]byte(pick("", "a", "b", "a b", "b b", "b a", "a b a", "c")))}
		for range 60 {
			document := []byte(form)
			for bytes.ContainsRune(document, '?') {
				leaf := pick(`1`, `-2.5e3`, `""`, `"é\"x"`, `"plain"`, `null`, `[]`, `[1, "a"]`)
				if random.IntN(30) == 0 {
					leaf = pick(`{"a":1}`, `[[1]]`, `01`, `"`, `[1,]`, ``, ` 1`, `tru`, `1,"a":2`, "\"\n\"")
				}
				document = bytes.Replace(document, []byte("?"), []byte(leaf), 1)
			}
			if random.IntN(30) == 0 {
				document = document[:random.IntN(len(document)+1)]
			}
			wantKey, want := scanner.Find(document, finder.Path)
			if key, got := finder.Find(document); !reflect.DeepEqual([]Value{key, got}, []Value{wantKey, want}) {
				t.Fatalf("%s at %s: got %s, want %s", document, finder.Path, got, want)
			}
		}
		hits += finder.hits
	}
	if hits == 0 {
		t.Error("no document had a known shape")
	}
}
