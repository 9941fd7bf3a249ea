package search

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// A tokenizer adds the tokens of s to a list.
type tokenizer func(tokens *vector.Strings, s []byte)

const defaultTokenizer = "splitByNonAlpha"

func bindTokens(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	name := defaultTokenizer
	if len(b.Args) > 1 {
		name = b.ConstString(1)
	}
	split, err := parseTokenizer(name)
	switch {
	case len(b.Args) < 3:
	case name == "ngrams":
		split, err = ngrams(b.ConstInt(2))
	case b.Require(name == "splitByString"):
		split = separatedBy(constStrings(b, 2))
	}
	return &function.Impl{Type: types.Array(types.String), Kernel: textual.List(split)}, err
}

// constStrings returns argument i, which must be a constant array of strings.
func constStrings(b *function.Binding, i int) *vector.Strings {
	t, value := b.Type(i), b.Args[i].Const
	if b.Require(value != nil && t.Kind == types.KindArray) && t.Elem().Kind != types.KindNothing && b.Require(t.Elem().IsString()) {
		return elements(nil, value)
	}
	return vector.OfStrings()
}

// parseTokenizer reads a name with an optional argument, such as ngrams(2).
func parseTokenizer(description string) (tokenizer, error) {
	name, argument, _ := strings.Cut(description, "(")
	argument = strings.TrimSpace(strings.TrimSuffix(argument, ")"))
	switch strings.TrimSpace(name) {
	case defaultTokenizer:
		return textual.Fields(inWord), nil
	case "array", "keyword":
		return separatedBy(vector.OfStrings()), nil
	case "ngrams":
		n, err := strconv.ParseInt(cmp.Or(argument, "3"), 10, 64)
		if err != nil {
			return nil, err
		}
		return ngrams(n)
	case "splitByString":
		list := types.Array(types.String)
		separators := vector.New(list)
		if err := (text.Parser{}).Parse(separators, list, []byte(cmp.Or(argument, "[' ']"))); err != nil {
			return nil, err
		}
		return separatedBy(elements(nil, separators)), nil
	}
	return nil, errs.Unsupported("the tokenizer %s", description)
}

func ngrams(n int64) (tokenizer, error) {
	if n < 1 {
		return nil, errors.New("an n-gram has at least one character")
	}
	return func(tokens *vector.Strings, s []byte) {
		for end := textual.SkipSequences(s, int(n-1)); end < len(s); {
			end += textual.SkipSequences(s[end:], 1)
			tokens.Add(s[:end])
			first := textual.SkipSequences(s, 1)
			s, end = s[first:], end-first
		}
	}, nil
}

func separatedBy(separators *vector.Strings) tokenizer {
	separatorAt := func(s []byte) int {
		for i := range separators.Len() {
			if bytes.HasPrefix(s, separators.At(i)) {
				return len(separators.At(i))
			}
		}
		return 0
	}
	return func(tokens *vector.Strings, s []byte) {
		for len(s) > 0 {
			end := 0
			for end < len(s) && separatorAt(s[end:]) == 0 {
				end++
			}
			if end > 0 {
				tokens.Add(s[:end])
			}
			s = s[end+separatorAt(s[end:]):]
		}
	}
}
