// Package markup holds the functions on the text of XML and HTML.
package markup

import (
	"bytes"
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "XML and HTML", Defs: []function.Def{
		textual.Total("encodeXMLComponent", "Replaces the five special characters with entities.", 1, types.String, textual.Rewrite(appendEscaped)),
		textual.Total("decodeXMLComponent", "Replaces XML's entities and numbered characters.", 1, types.String, decoder(xmlEntity)),
		textual.Total("decodeHTMLComponent", "Replaces HTML's entities and numbered characters.", 1, types.String, decoder(htmlEntity)),
		textual.Total("extractTextFromHTML", "The text without tags, comments, scripts and styles.", 1, types.String, textual.Rewrite(appendText)),
	}}
}

const special = `<>&"'`

var specialEntities = [len(special)]string{"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"}

func appendEscaped(dst, s []byte) []byte {
	for {
		at := bytes.IndexAny(s, special)
		if at < 0 {
			return append(dst, s...)
		}
		dst = append(append(dst, s[:at]...), specialEntities[strings.IndexByte(special, s[at])]...)
		s = s[at+1:]
	}
}

// xmlEntity returns what an entity stands for, or "".
func xmlEntity(entity string) string {
	if i := slices.Index(specialEntities[:], entity); i >= 0 {
		return special[i : i+1]
	}
	return ""
}

func htmlEntity(entity string) string {
	switch entity { // the two that package html lacks
	case "&nLt;":
		return "\u226a\u20d2"
	case "&nGt;":
		return "\u226b\u20d2"
	}
	// Package html also replaces a known start of an unknown name, which leaves the semicolon.
	if decoded := html.UnescapeString(entity); decoded == ";" || !strings.HasSuffix(decoded, ";") {
		return decoded
	}
	return ""
}

// decoder returns the kernel that replaces numbered characters, and the entities that named knows.
func decoder(named func(entity string) string) function.Kernel {
	return textual.Rewrite(func(dst, s []byte) []byte {
		for {
			end := bytes.IndexByte(s, ';') + 1
			if end == 0 {
				return append(dst, s...)
			}
			start := bytes.LastIndexByte(s[:end], '&')
			if start < 0 {
				dst = append(dst, s[:end]...)
			} else {
				dst = appendEntity(append(dst, s[:start]...), view.String(s[start:end]), named)
			}
			s = s[end:]
		}
	})
}

func appendEntity(dst []byte, entity string, named func(string) string) []byte {
	digits, numbered := strings.CutPrefix(entity[:len(entity)-1], "&#")
	if !numbered {
		return append(dst, cmp.Or(named(entity), entity)...)
	}
	base := 10
	if digits != "" && digits[0]|0x20 == 'x' {
		digits, base = digits[1:], 16
	}
	switch code, err := strconv.ParseUint(digits, base, 32); {
	case err != nil || code > unicode.MaxRune:
		return append(dst, entity...)
	case utf16.IsSurrogate(rune(code)): // ClickHouse encodes it like any other
		return append(dst, 0xed, 0x80|byte(code>>6)&0x3f, 0x80|byte(code)&0x3f)
	default:
		return utf8.AppendRune(dst, rune(code))
	}
}
