package str

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func caseDefs() []function.Def {
	return []function.Def{
		swapCase("lower lcase", "Puts ASCII letters in lower case.", 'A'),
		swapCase("upper ucase", "Puts ASCII letters in upper case.", 'a'),
		textual.Total("lowerUTF8", "Puts UTF-8 text in lower case.", 1, types.String, unicodeCase(cases.Lower, 'A')),
		textual.Total("upperUTF8", "Puts UTF-8 text in upper case.", 1, types.String, unicodeCase(cases.Upper, 'a')),
		textual.AnyCase(textual.Total("initcap", "Capitalizes each word of ASCII letters and digits.", 1, types.String, textual.Rewrite(appendCapitalized))),
		textual.Total("initcapUTF8", "Capitalizes each word of UTF-8 text.", 1, types.String, textual.Rewrite(appendCapitalizedUTF8)),
	}
}

func swapCase(names, doc string, first byte) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{1, 1}, Flags: function.AnyCase | function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.RequireStrings(b, 0)
			return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) {
				column := in.Strings(0)
				data := vector.Alloc[byte](in.Arena, len(column.Data))
				pattern.SwapCase(data, column.Data, first)
				return &vector.Strings{Offsets: column.Offsets, Data: data}, nil
			}}, nil
		}}
}

// unicodeCase maps letters as Unicode prescribes, by their context and at times to several. first is
// the first ASCII letter that changes. Invalid bytes stay as they are.
func unicodeCase(newCaser func(language.Tag, ...cases.Option) cases.Caser, first byte) function.Kernel {
	table := sync.OnceValue(func() *simpleCases { return newSimpleCases(newCaser(language.Und)) })
	return func(in *function.Input) (vector.Vector, error) {
		column, caser, simple := in.Strings(0), newCaser(language.Und), table()
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			s := column.At(row)
			grown := append(dst, s...)
			if ascii := pattern.SwapCase(grown[len(dst):], s, first); ascii || simple.apply(grown[len(dst):]) {
				return grown, nil
			}
			dst, _, err := transform.Append(caser, dst, s)
			return dst, err
		})
	}
}

// simpleCases spares the alphabets of Europe the general mapping, which is several times slower.
type simpleCases struct {
	// An entry is zero if its character's result has another length, or depends on the context.
	twoBytes [0x800][2]byte
	// caseless says which blocks of 64 characters of three bytes stay as they are.
	caseless [0x400]bool
}

func newSimpleCases(caser cases.Caser) *simpleCases {
	table := new(simpleCases)
	for r := rune(utf8.RuneSelf); int(r) < len(table.twoBytes); r++ {
		if mapped := caser.String(string(r)); len(mapped) == 2 && r != 'Σ' {
			copy(table.twoBytes[r][:], mapped)
		}
	}
	block := make([]rune, 64)
	for i := range table.caseless {
		for k := range block {
			block[k] = rune(i<<6 | k)
		}
		table.caseless[i] = caser.String(string(block)) == string(block)
	}
	return table
}

// apply maps the characters beyond ASCII in place, and reports whether the table had them all.
func (t *simpleCases) apply(s []byte) bool {
	for at := 0; at < len(s); at++ {
		if s[at] < utf8.RuneSelf {
			continue
		}
		if at+1 == len(s) || s[at+1]>>6 != 0b10 {
			return false
		}
		if s[at]>>5 != 0b110 {
			r, size := utf8.DecodeRune(s[at:])
			if isEmoji := r>>12 == 0x1f; !isEmoji && (size != 3 || !t.caseless[r>>6]) {
				return false
			}
			at += size - 1
			continue
		}
		mapped := t.twoBytes[int(s[at]&0x1f)<<6|int(s[at+1]&0x3f)]
		if mapped[0] == 0 {
			return false
		}
		s[at], s[at+1] = mapped[0], mapped[1]
		at++
	}
	return true
}

func appendCapitalized(dst, s []byte) []byte {
	for i, b := range s {
		if textual.IsLetter(b) {
			if b |= 'a' - 'A'; i == 0 || !textual.IsAlphanumeric(s[i-1]) {
				b -= 'a' - 'A'
			}
		}
		dst = append(dst, b)
	}
	return dst
}

func appendCapitalizedUTF8(dst, s []byte) []byte {
	return appendMapped(dst, s, func(dst []byte, r rune, at int) []byte {
		if before, _ := utf8.DecodeLastRune(s[:at]); unicode.IsLetter(before) || unicode.IsDigit(before) {
			return utf8.AppendRune(dst, unicode.ToLower(r))
		}
		return utf8.AppendRune(dst, unicode.ToUpper(r))
	})
}

// appendMapped has f append each character, which starts at s[at]. Invalid bytes stay as they are.
func appendMapped(dst, s []byte, f func(dst []byte, r rune, at int) []byte) []byte {
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRune(s[at:])
		if r == utf8.RuneError && size == 1 {
			dst = append(dst, s[at])
		} else {
			dst = f(dst, r, at)
		}
		at += size
	}
	return dst
}
