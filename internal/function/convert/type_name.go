package convert

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
)

func isNamedTuple(t *types.Type) bool { return t.Kind == types.KindTuple && t.Names != nil }

// indentedName spells a type as toTypeName does, with a line for each field of a named tuple.
func indentedName(t *types.Type, indent string) string {
	plain := t.String()
	if t.Label != "" || t.Kind > types.KindVariant || !t.Contains(isNamedTuple) {
		return plain
	}
	parts, separator := make([]string, len(t.Elems)), ", "
	for i, elem := range t.Elems {
		if isNamedTuple(t) {
			deeper := indent + "    "
			parts[i], separator = "\n"+deeper+lex.QuoteName(t.Names[i])+" "+indentedName(elem, deeper), ","
		} else {
			parts[i] = indentedName(elem, indent)
		}
	}
	family, _, _ := strings.Cut(plain, "(")
	return family + "(" + strings.Join(parts, separator) + ")"
}
