package json

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
)

const anyCaseSuffix = "CaseInsensitive"

// withAnyCase adds the twin of each JSONExtract function whose path ignores the case of ASCII letters.
func withAnyCase(defs []function.Def) []function.Def {
	for _, def := range defs {
		if name := def.Name(); strings.HasPrefix(name, "JSONExtract") {
			def.Names, def.Doc = name+anyCaseSuffix, "As "+name+", with keys in any case."
			defs = append(defs, def)
		}
	}
	return defs
}

func ignoresCase(b *function.Binding) bool { return strings.HasSuffix(b.Name, anyCaseSuffix) }

// memberFinder returns how the function that is being bound looks up a key.
func memberFinder(b *function.Binding) func(v jsonscan.Value, name []byte) (key, item jsonscan.Value) {
	if ignoresCase(b) {
		return memberInAnyCase
	}
	return jsonscan.Value.Member
}

func memberInAnyCase(v jsonscan.Value, name []byte) (key, item jsonscan.Value) {
	sameLetter := func(x, y byte) bool { return x == y || x^y == 0x20 && textual.IsLetter(x) }
	for key, item := range v.Items {
		if key != nil && slices.EqualFunc(key.Text(), name, sameLetter) {
			return key, item
		}
	}
	return nil, nil
}
