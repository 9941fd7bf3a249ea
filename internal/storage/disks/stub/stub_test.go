package stub

import (
	"errors"
	"reflect"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

var stubs = map[string]stub{
	"5\n0\t0\n0\n0\n\n":                         {},
	"4\n0\t0\n0\n0\na\\tb\\n\n":                 {inline: "a\tb\n", size: 4},
	"1\n1\t30\n30\tdata/abc\n0\n":               {objects: []object{{"data/abc", 30}}, size: 30},
	"3\r\n1\t30\r\n30\tabc/def\r\n0\r\n0\r\n":   {objects: []object{{"abc/def", 30}}, size: 30},
	"5\n2\t3\n1\t/srv//a/b\n2\t./c/d\n0\n0\n\n": {objects: []object{{"srv/a/b", 1}, {"c/d", 2}}, size: 3},
}

func TestParse(t *testing.T) {
	for text, want := range stubs {
		if got, err := parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]error{
		"":                             errs.ErrCorrupt,
		"5\n1\t30\n":                   errs.ErrCorrupt,
		"5\n1\t31\n30\ta/b\n0\n":       errs.ErrCorrupt,
		"5\n2\t30\n30\ta/b\n0\n0\n\n":  errs.ErrCorrupt,
		"5\n1\t30\n30\ta/../../b\n0\n": errs.ErrCorrupt,
		"5\n99999999999999999999\t0\n": errs.ErrCorrupt,
		"6\n1\t30\n30\ta/b\n0\n":       errs.ErrUnsupported,
	} {
		if got, err := parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range stubs {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := parse(text); err == nil && s.size < 0 {
			t.Errorf("got %+v", s)
		}
	})
}
