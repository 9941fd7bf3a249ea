package search

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func tokenDefs() []function.Def {
	return []function.Def{
		hasToken("hasToken", "Whether a string contains a whole word.", pattern.ExactCase, false),
		hasToken("hasTokenOrNull", "As hasToken, but NULL if the word has a separator in it.", pattern.ExactCase, true),
		hasToken("hasTokenCaseInsensitive", "As hasToken, ignoring case.", pattern.ASCIICase, false),
		hasToken("hasTokenCaseInsensitiveOrNull", "As hasTokenOrNull, ignoring case.", pattern.ASCIICase, true),
		hasTokens("hasAllTokens hasAllToken", "Whether a text has all of the given tokens.", true),
		hasTokens("hasAnyTokens hasAnyToken", "Whether a text has any of the given tokens.", false),
		{Names: "tokens", Doc: "Splits a string with a tokenizer.", Arity: function.Arity{1, 3}, Flags: function.Total, Bind: bindTokens},
		{Names: "ngrams", Doc: "All substrings of n characters.", Arity: function.Arity{2, 2}, Flags: function.Total,
			Bind: func(b *function.Binding) (*function.Impl, error) {
				textual.RequireStrings(b, 0)
				split, err := ngrams(b.ConstInt(1))
				return &function.Impl{Type: types.Array(types.String), Kernel: textual.List(split)}, err
			}},
	}
}

func inWord(b byte) bool { return b >= utf8.RuneSelf || textual.IsAlphanumeric(b) }

func isWord(s []byte) bool { return !slices.ContainsFunc(s, func(b byte) bool { return !inWord(b) }) }

// hasWord reports whether word stands by itself in s, where it first occurs at the given position.
func hasWord(s, word []byte, at int) bool {
	for {
		if end := at + len(word); (at == 0 || !inWord(s[at-1])) && (end == len(s) || !inWord(s[end])) {
			return true
		}
		i := bytes.Index(s[at+1:], word)
		if i < 0 {
			return false
		}
		at += 1 + i
	}
}

func markWord(a *vector.Arena, column *vector.Strings, word []byte) []uint8 {
	mask := vector.Zeros[uint8](a, column.Len())
	if len(word) > 0 && isWord(word) {
		needle := simd.NewNeedle(word)
		for _, row := range hits(a, column, word) {
			mask[row] = textual.Flag(hasWord(column.At(int(row)), word, firstHit(&needle, column, row)))
		}
	}
	return mask
}

func hasToken(name, doc string, letters pattern.Case, orNull bool) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.NameEnum(b, 0)
		b.Require(b.Type(0).Kind == types.KindString && b.Type(1).IsString())
		word := letters.Lower(nil, vector.OfStrings(b.ConstString(1))).Data
		result := types.UInt8
		if orNull {
			result = types.Nullable(result)
		} else if !isWord(word) {
			return nil, fmt.Errorf("the token %q contains a separator", word)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			mask := vector.Of(markWord(in.Arena, letters.Lower(in.Arena, in.Strings(0)), word)...)
			if orNull {
				return &vector.Nullable{Nulls: vector.Fill(in.Arena, textual.Flag(!isWord(word)), in.Rows), Values: mask}, nil
			}
			return mask, nil
		}}, nil
	}}
}

func hasTokens(names, doc string, all bool) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, 3}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		description := defaultTokenizer
		if len(b.Args) == 3 {
			description = b.ConstString(2)
		}
		split, err := parseTokenizer(description)
		if err != nil {
			return nil, err
		}
		wanted := vector.OfStrings()
		if b.Type(1).IsString() {
			split(wanted, []byte(b.ConstString(1)))
		} else {
			wanted = constStrings(b, 1)
		}
		inArray := b.Type(0).Kind == types.KindArray
		b.Require(b.Type(0).IsString() || inArray && b.Type(0).Elem().Bare().IsString())
		s := tokenSearch{split: split, wanted: wanted, all: all, words: description == defaultTokenizer}
		return &function.Impl{Type: types.UInt8, Kernel: s.kernel}, nil
	}}
}

// A tokenSearch looks for tokens in strings, or in arrays of them.
type tokenSearch struct {
	split  tokenizer
	wanted *vector.Strings
	all    bool
	words  bool // split is the default tokenizer
}

func (s tokenSearch) kernel(in *function.Input) (vector.Vector, error) {
	a, texts := in.Arena, in.Flat(0)
	array, inArray := texts.(*vector.Array)
	var nulls []uint8
	if inArray {
		texts, nulls = vector.SplitNulls(a, array.Elems)
	}
	column := texts.(*vector.Strings)
	var tokens *vector.Array
	if !s.words {
		tokens = textual.Lists(a, column, s.split)
	}
	result := vector.Zeros[uint8](a, in.Rows)
	for i := range s.wanted.Len() {
		var mask []uint8
		if s.words {
			mask = markWord(a, column, s.wanted.At(i))
		} else {
			list := tokens.Elems.(*vector.Strings)
			mask = vector.Alloc[uint8](a, list.Len())
			(&pattern.Plain{Text: s.wanted.At(i), AtStart: true, AtEnd: true}).Mark(a, mask, list)
			mask = anyInRow(a, mask, tokens.Offsets)
		}
		if nulls != nil {
			simd.AndNot(mask, mask, nulls)
		}
		if inArray {
			mask = anyInRow(a, mask, array.Offsets)
		}
		if s.all && i > 0 {
			simd.And(result, result, mask)
		} else {
			simd.Or(result, result, mask)
		}
	}
	return vector.Of(result...), nil
}

func anyInRow(a *vector.Arena, elems []uint8, offsets []int) []uint8 {
	mask := vector.Alloc[uint8](a, len(offsets)-1)
	for row := range mask {
		mask[row] = textual.Flag(slices.Contains(elems[offsets[row]:offsets[row+1]], 1))
	}
	return mask
}
