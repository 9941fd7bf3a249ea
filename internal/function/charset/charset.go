// Package charset holds the functions that need Unicode's tables: normal forms, encodings and collation.
package charset

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Unicode", Defs: []function.Def{
		normalForm("NFC", norm.NFC), normalForm("NFD", norm.NFD), normalForm("NFKC", norm.NFKC), normalForm("NFKD", norm.NFKD),
		rewrite("normalizeUTF8NFKCCasefold", "NFKC with case folded and ignorable characters removed.", func() rewriter { return newFolder().appendIdentifier }),
		rewrite("caseFoldUTF8", "A text with Unicode's case folding.", func() rewriter { return newFolder().appendFolded }),
		rewrite("removeDiacriticsUTF8 removeAccentsUTF8", "A text without its combining marks.", func() rewriter { return appendUnaccented }),
		{Names: "convertCharset", Doc: "Converts among UTF-8, UTF-16, UTF-32 and encodings of one byte.", Arity: function.Arity{3, 3}, Flags: function.Total, Bind: bindConvert},
		{Names: "collationKey", Doc: "Bytes that sort as a text does in a locale. It serves COLLATE, and ClickHouse lacks it.", Arity: function.Arity{2, 2}, Bind: bindCollationKey},
		{Names: "visibleWidth", Doc: "The columns that a value takes in a terminal.", Arity: function.Arity{1, 1}, Flags: function.Total | function.OwnNulls, Bind: bindWidth},
	}}
}

// A rewriter appends what a valid text becomes.
type rewriter func(dst, s []byte) []byte

// rewrite defines a function of valid UTF-8. start makes the rewriter for a batch.
func rewrite(names, doc string, start func() rewriter) function.Def {
	return textual.Fallible(names, doc, 1, types.String, func(in *function.Input) (vector.Vector, error) {
		column, f := in.Strings(0), start()
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			if !utf8.Valid(column.At(row)) {
				return nil, fmt.Errorf("%.60q is not valid UTF-8", column.At(row))
			}
			// A normal form would join its result to the last character of the previous row.
			return append(dst, f(dst[len(dst):], column.At(row))...), nil
		})
	})
}

func normalForm(name string, form norm.Form) function.Def {
	return rewrite("normalizeUTF8"+name, "A text in the normal form "+name+".", func() rewriter {
		return func(dst, s []byte) []byte { return form.Append(dst, s...) }
	})
}

func appendUnaccented(dst, s []byte) []byte {
	return norm.NFC.Append(dst, without(norm.NFD.Bytes(s), isMark)...)
}

func isMark(r rune) bool { return unicode.Is(unicode.Mn, r) }

func without(s []byte, unwanted func(rune) bool) []byte {
	if !bytes.ContainsFunc(s, unwanted) {
		return s
	}
	return bytes.Map(func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}, s)
}

// isIgnorable is Unicode's property Default_Ignorable_Code_Point.
func isIgnorable(r rune) bool {
	shown := 0xfff9 <= r && r <= 0xfffb || 0x13430 <= r && r <= 0x13440 || unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	return r >= utf8.RuneSelf && !shown && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

type folder struct{ cases.Caser }

func newFolder() folder { return folder{cases.Fold()} }

func (f folder) appendFolded(dst, s []byte) []byte { return append(dst, f.Bytes(s)...) }

func (f folder) appendIdentifier(dst, s []byte) []byte {
	return norm.NFKC.Append(dst, f.Bytes(norm.NFKC.Bytes(f.Bytes(without(s, isIgnorable))))...)
}
