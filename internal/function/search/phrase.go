package search

import (
	"bytes"
	"errors"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func phraseDefs() []function.Def {
	return []function.Def{
		{Names: "hasPhrase matchPhrase", Doc: "Whether a text has the tokens of a phrase, one after another.", Arity: function.Arity{2, 3}, Flags: function.Total, Bind: bindPhrase},
		{Names: "tokensForLikePattern", Doc: "The words that every match of a LIKE pattern has whole.", Arity: function.Arity{1, 3}, Flags: function.Total, Bind: bindLikeTokens},
	}
}

func bindPhrase(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	description := defaultTokenizer
	if len(b.Args) == 3 {
		description = b.ConstString(2)
	}
	split, err := parseTokenizer(description)
	if err != nil {
		return nil, err
	} else if description == "array" || description == "keyword" {
		return nil, errors.New("a phrase needs a tokenizer that splits")
	}
	phrase := vector.OfStrings()
	split(phrase, []byte(b.ConstString(1)))
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, found, tokens := in.Strings(0), vector.Zeros[uint8](in.Arena, in.Rows), vector.OfStrings()
		if phrase.Len() > 0 {
			for _, row := range hits(in.Arena, column, phrase.At(0)) {
				tokens.Reset()
				split(tokens, column.At(int(row)))
				found[row] = textual.Flag(hasRun(tokens, phrase))
			}
		}
		return vector.Of(found...), nil
	}}, nil
}

func hasRun(tokens, run *vector.Strings) bool {
	for start := 0; start+run.Len() <= tokens.Len(); start++ {
		matched := 0
		for matched < run.Len() && bytes.Equal(tokens.At(start+matched), run.At(matched)) {
			matched++
		}
		if matched == run.Len() {
			return true
		}
	}
	return false
}

func bindLikeTokens(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	if len(b.Args) > 1 && b.ConstString(1) != defaultTokenizer {
		return nil, errs.Unsupported("a tokenizer other than %s", defaultTokenizer)
	}
	return &function.Impl{Type: types.Array(types.String), Kernel: textual.List(addLikeTokens)}, nil
}

// addLikeTokens leaves out the words that touch a wildcard.
func addLikeTokens(tokens *vector.Strings, like []byte) {
	start, escaped, partial := len(tokens.Data), false, false
	endWord := func(wildcard bool) {
		if partial || wildcard {
			tokens.Data = tokens.Data[:start]
		} else if len(tokens.Data) > start {
			tokens.EndRow()
		}
		start, partial = len(tokens.Data), wildcard
	}
	for _, b := range like {
		switch {
		case b == '\\' && !escaped:
			escaped = true
			continue
		case inWord(b):
			tokens.Data = append(tokens.Data, b)
		default:
			endWord(!escaped && (b == '%' || b == '_'))
		}
		escaped = false
	}
	endWord(false)
}
