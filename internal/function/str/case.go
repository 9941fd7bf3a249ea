package str

import (
	"sync"
	"unicode"
	"unicode/utf8"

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
		textual.Total("lowerUTF8", "Puts UTF-8 text in lower case.", 1, types.String, textual.Rewrite(appendLower)),
		textual.Total("upperUTF8", "Puts UTF-8 text in upper case.", 1, types.String, textual.Rewrite(appendUpper)),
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

// appendMapped has f append each character, which starts at s[at]. Invalid bytes stay as they are.
func appendMapped(dst, s []byte, first byte, f func(dst []byte, r rune, at int) []byte) []byte {
	if grown := append(dst, s...); first != 0 && pattern.SwapCase(grown[len(dst):], s, first) {
		return grown
	}
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRune(s[at:])
		if r == utf8.RuneError {
			dst = append(dst, s[at:at+size]...)
		} else {
			dst = f(dst, r, at)
		}
		at += size
	}
	return dst
}

// twoByteLower spares the alphabets of Europe the search through Unicode's ranges.
var twoByteLower = sync.OnceValue(func() (lower *[0x800]rune) {
	lower = new([0x800]rune)
	for r := range lower {
		lower[r] = unicode.ToLower(rune(r))
	}
	return lower
})

func appendLower(dst, s []byte) []byte {
	lower := twoByteLower()
	return appendMapped(dst, s, 'A', func(dst []byte, r rune, at int) []byte {
		switch r {
		case 'İ':
			return append(dst, "i\u0307"...)
		case 'Σ':
			before, _ := utf8.DecodeLastRune(s[:at])
			if after, _ := utf8.DecodeRune(s[at+len("Σ"):]); unicode.IsLetter(before) && !unicode.IsLetter(after) {
				return append(dst, "ς"...)
			}
		}
		if int(r) < len(lower) {
			return utf8.AppendRune(dst, lower[r])
		}
		return utf8.AppendRune(dst, unicode.ToLower(r))
	})
}

func appendUpper(dst, s []byte) []byte {
	return appendMapped(dst, s, 'a', func(dst []byte, r rune, _ int) []byte {
		switch {
		case r == 'ß':
			return append(dst, "SS"...)
		case r >= 'ﬀ' && r <= 'ﬆ':
			return append(dst, [...]string{"FF", "FI", "FL", "FFI", "FFL", "ST", "ST"}[r-'ﬀ']...)
		}
		return utf8.AppendRune(dst, unicode.ToUpper(r))
	})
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
	return appendMapped(dst, s, 0, func(dst []byte, r rune, at int) []byte {
		if before, _ := utf8.DecodeLastRune(s[:at]); unicode.IsLetter(before) || unicode.IsDigit(before) {
			return utf8.AppendRune(dst, unicode.ToLower(r))
		}
		return utf8.AppendRune(dst, unicode.ToUpper(r))
	})
}
