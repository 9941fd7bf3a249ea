package json

import (
	"testing"

	"github.com/mergetree/mergetree/internal/function/jsonscan"
)

func FuzzPath(f *testing.F) {
	for _, seed := range []string{`$.a[0 to 2, 1].b`, `$['a'][*]`, `$."a"`, `$[`, `$.`, `$`} {
		f.Add(seed)
	}
	document := new(jsonscan.Scanner).Parse([]byte(`{"a":[{"b":1},[2],"c"]}`))
	f.Fuzz(func(t *testing.T, source string) {
		path, _ := parsePath(source)
		for _, v := range follow(nil, document, path) {
			if new(jsonscan.Scanner).Parse(v) == nil {
				t.Fatalf("%q leads to %q", source, v)
			}
		}
	})
}
