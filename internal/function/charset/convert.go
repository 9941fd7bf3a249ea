package charset

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// substitute is ASCII's character for one that an encoding lacks.
const substitute = 0x1a

// A charset converts from and to UTF-8. Either function returns a new or its own argument.
type charset struct{ decode, encode func(s []byte) []byte }

// plainName drops what does not count in an encoding's name.
func plainName(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func charsetNamed(name string) (charset, error) {
	plain := plainName(name)
	switch plain {
	case "utf8":
		return unicodeCharset(unicode.UTF8, unicode.UTF8), nil
	case "utf16": // without a byte order mark it is read as big-endian
		return unicodeCharset(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), nil
	case "utf32":
		return unicodeCharset(utf32.UTF32(utf32.BigEndian, utf32.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)), nil
	case "ascii", "usascii":
		return byteCharset(nil), nil
	}
	if both := map[string]encoding.Encoding{
		"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf32le": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "utf32be": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	}[plain]; both != nil {
		return unicodeCharset(both, both), nil
	}
	if table := map[string]*charmap.Charmap{
		"iso88591": charmap.ISO8859_1, "latin1": charmap.ISO8859_1, "iso88592": charmap.ISO8859_2, "latin2": charmap.ISO8859_2,
		"iso88594": charmap.ISO8859_4, "iso88595": charmap.ISO8859_5, "iso88597": charmap.ISO8859_7, "iso88599": charmap.ISO8859_9,
		"iso885913": charmap.ISO8859_13, "iso885915": charmap.ISO8859_15, "latin9": charmap.ISO8859_15,
		"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1252": charmap.Windows1252,
		"cp1254": charmap.Windows1254, "cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257,
		"koi8r": charmap.KOI8R,
	}[strings.Replace(plain, "windows", "cp", 1)]; table != nil {
		return byteCharset(table), nil
	}
	return charset{}, errs.Unsupported("the encoding %q", name)
}

func unicodeCharset(read, written encoding.Encoding) charset {
	// These encodings replace what is invalid, and so never fail.
	return charset{
		decode: func(s []byte) []byte {
			s, _ = read.NewDecoder().Bytes(s)
			return s
		},
		encode: func(s []byte) []byte {
			s, _ = written.NewEncoder().Bytes(s)
			return s
		},
	}
}

// byteCharset is ASCII for nil. A byte that a table leaves out stands, as in ICU, for the control character with its number.
func byteCharset(table *charmap.Charmap) charset {
	var characters [256]rune
	codes := map[rune]byte{}
	for code := range characters {
		r := rune(code)
		if code >= utf8.RuneSelf {
			if r = utf8.RuneError; table != nil {
				if r = table.DecodeByte(byte(code)); r == utf8.RuneError && code < 0xa0 {
					r = rune(code)
				}
			}
		}
		characters[code], codes[r] = r, byte(code)
	}
	delete(codes, utf8.RuneError)
	return charset{
		decode: func(s []byte) (decoded []byte) {
			for _, b := range s {
				decoded = utf8.AppendRune(decoded, characters[b])
			}
			return decoded
		},
		encode: func(s []byte) (encoded []byte) {
			for _, r := range string(s) {
				if code, ok := codes[r]; ok {
					encoded = append(encoded, code)
				} else if !isIgnorable(r) {
					encoded = append(encoded, substitute)
				}
			}
			return encoded
		},
	}
}

func bindConvert(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	from, fromErr := charsetNamed(b.ConstString(1))
	to, toErr := charsetNamed(b.ConstString(2))
	return &function.Impl{Type: types.String, Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		if len(s) == 0 {
			return dst
		}
		return append(dst, to.encode(from.decode(s))...)
	})}, cmp.Or(fromErr, toErr)
}
