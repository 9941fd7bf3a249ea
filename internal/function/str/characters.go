package str

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func characterDefs() []function.Def {
	return []function.Def{
		{Names: "reverse", Doc: "Reverses the bytes of a string, or an array or tuple.", Arity: function.Arity{1, 1}, Flags: function.AnyCase | function.Total, Bind: bindReverse},
		textual.Total("reverseUTF8", "Reverses the characters of a string.", 1, types.String, textual.Rewrite(appendReversedUTF8)),
		textual.AnyCase(textual.Total("lengthUTF8 char_length character_length", "The number of characters in a string.", 1, types.UInt64,
			textual.Measure(func(s []byte) uint64 { return uint64(textual.CountCharacters(s)) }))),
		textual.Total("isValidUTF8", "Whether a string is UTF-8.", 1, types.UInt8, textual.Test(utf8.Valid)),
		textual.Total("isValidASCII isASCII", "Whether a string is ASCII.", 1, types.UInt8, textual.Test(isASCII)),
		textual.Total("toValidUTF8", "Replaces each run of invalid bytes with U+FFFD.", 1, types.String, textual.Rewrite(appendValid)),
		textual.AnyCase(textual.Total("ascii", "The first byte of a string.", 1, types.Int32, textual.Measure(firstByte))),
		{Names: "char", Doc: "The string of the given bytes.", Arity: function.Arity{1, function.Many}, Flags: function.AnyCase, Bind: bindChar},
		{Names: "translate", Doc: "Replaces or deletes ASCII characters, one for one.", Arity: function.Arity{3, 3}, Flags: function.Total, Bind: bindTranslate},
		{Names: "translateUTF8", Doc: "Replaces or deletes characters, one for one.", Arity: function.Arity{3, 3}, Bind: bindTranslateUTF8},
		textual.AnyCase(textual.Total("soundex", "The Soundex code of a name.", 1, types.String, textual.Rewrite(appendSoundex))),
		textual.Total("regexpQuoteMeta", "Escapes what is special in a regular expression.", 1, types.String, textual.Rewrite(appendQuoted)),
	}
}

func bindReverse(b *function.Binding) (*function.Impl, error) {
	switch t := b.Type(0); t.Kind {
	case types.KindArray:
		return b.Apply("arrayReverse", b.Term(0)).Impl(), nil
	case types.KindTuple:
		return b.Term(0).Then(types.NamedTuple(reversed(t.Names), reversed(t.Elems)), func(a *vector.Arena, v vector.Vector) vector.Vector {
			return &vector.Tuple{Fields: reversed(vector.Unwrap(a, v).(*vector.Tuple).Fields), Rows: v.Len()}
		}).Impl(), nil
	}
	textual.RequireStrings(b, 0)
	return &function.Impl{Type: b.Type(0), Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		dst = append(dst, s...)
		slices.Reverse(dst[len(dst)-len(s):])
		return dst
	})}, nil
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func appendReversedUTF8(dst, s []byte) []byte {
	dst = append(dst, s...)
	for end, at := len(dst), 0; at < len(s); {
		n := min(textual.SequenceLength(s[at]), len(s)-at)
		end -= n
		for i := range n {
			dst[end+i] = s[at+i]
		}
		at += n
	}
	return dst
}

func isASCII(s []byte) bool {
	return !slices.ContainsFunc(s, func(b byte) bool { return b >= utf8.RuneSelf })
}

func appendValid(dst, s []byte) []byte {
	if !utf8.Valid(s) {
		s = bytes.ToValidUTF8(s, []byte("\uFFFD"))
	}
	return append(dst, s...)
}

func firstByte(s []byte) int32 {
	if len(s) == 0 {
		return 0
	}
	return int32(s[0])
}

func bindChar(b *function.Binding) (*function.Impl, error) {
	for i, arg := range b.Args {
		if b.Require(arg.Type.IsNumber() && arg.Type.IsNative()) {
			b.Cast(i, types.Int64)
		}
	}
	return &function.Impl{Type: types.String, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		return textual.Build(in, in.Rows*len(in.Args), func(dst []byte, row int) []byte {
			for _, arg := range in.Args {
				dst = append(dst, byte(vector.At[int64](arg, row)))
			}
			return dst
		}), nil
	}}, nil
}

// deleted is the translation of a character that has no counterpart.
const deleted = -1

func translation(b *function.Binding) (map[rune]rune, error) {
	textual.RequireStrings(b, 0)
	from, to := []rune(b.ConstString(1)), []rune(b.ConstString(2))
	if len(to) > len(from) {
		return nil, errors.New("argument 3 is longer than argument 2")
	}
	table := make(map[rune]rune, len(from))
	for i, r := range from {
		if table[r] = deleted; i < len(to) {
			table[r] = to[i]
		}
	}
	return table, nil
}

func bindTranslate(b *function.Binding) (*function.Impl, error) {
	changes, err := translation(b)
	if !isASCII([]byte(b.ConstString(1) + b.ConstString(2))) {
		return nil, errors.New("arguments 2 and 3 must be ASCII")
	}
	var table [256]rune
	for c := range table {
		table[c] = rune(c)
	}
	for from, to := range changes {
		table[from] = to
	}
	result := types.String
	if len(b.ConstString(1)) == len(b.ConstString(2)) {
		result = b.Type(0)
	}
	return &function.Impl{Type: result, Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		for _, c := range s {
			if table[c] != deleted {
				dst = append(dst, byte(table[c]))
			}
		}
		return dst
	})}, err
}

func bindTranslateUTF8(b *function.Binding) (*function.Impl, error) {
	table, err := translation(b)
	return &function.Impl{Type: types.String, Total: true, Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		return appendMapped(dst, s, func(dst []byte, r rune, _ int) []byte {
			if to, changes := table[r]; to == deleted {
				return dst
			} else if changes {
				r = to
			}
			return utf8.AppendRune(dst, r)
		})
	})}, err
}

func appendSoundex(dst, s []byte) []byte {
	const digits = "01230120022455012623010202" // of A to Z
	end, last := len(dst)+4, byte(0)
	for _, c := range s {
		if !textual.IsLetter(c) || len(dst) == end {
			continue
		}
		c &^= 'a' - 'A'
		digit := digits[c-'A']
		if last == 0 {
			dst = append(dst, c)
		} else if digit != '0' && digit != last {
			dst = append(dst, digit)
		}
		last = digit
	}
	return append(dst, "0000"[:end-len(dst)]...)
}

func appendQuoted(dst, s []byte) []byte {
	for _, c := range s {
		if strings.IndexByte("\x00\\|()^$.[]?*+{:-", c) >= 0 {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return dst
}
