package jsonscan

import (
	"encoding/json"
	"reflect"
	"regexp"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		` {"a" : [1, -2.5e3, {"b":null}, [], {}], "c\u00e9\"/": "\ud83d\ude00 long enough for a word", "d": true} `,
		`[1,]`, `{"a"}`, `01`, `-`, `"\x"`, `"é"`, `[[["]"]]]`, `1 2`, ``, `tru`, "\"\n\"", `1.`, `-0`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, s []byte) {
		v := Parse(s)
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
