package charset

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"golang.org/x/text/width"
)

func bindWidth(b *function.Binding) (*function.Impl, error) {
	write, err := text.NewWriter(b.Type(0), text.Plain, b.Settings.SessionZone)
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		in.Args[0] = cast.Write(in.Arena, write, in.Args[0])
		return textual.Measure(columns)(in)
	}}, err
}

// columns counts nothing for what a terminal does not show, and puts a tab stop at every eighth column.
func columns(s []byte) (n uint64) {
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			n += 8 - n%8
		case bytes.HasPrefix(s, []byte("\x1b[")):
			size = len(s) - len(bytes.TrimLeft(s[2:], "0123456789;"))
			size = min(size+1, len(s))
		case r == utf8.RuneError && size == 1 || unicode.In(r, unicode.C, unicode.M, unicode.Zl, unicode.Zp):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
		s = s[size:]
	}
	return n
}
