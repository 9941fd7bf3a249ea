package parse

import (
	"cmp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// FormatDictionary returns the Body of a CreateDictionary as a server stores it.
func FormatDictionary(d *Dictionary) string {
	var attributes, key []string
	for _, attribute := range d.Attributes {
		attributes = append(attributes, formatAttribute(attribute))
	}
	for _, name := range d.PrimaryKey {
		key = append(key, lex.QuoteName(name))
	}
	w := printer{layout: Indented}
	w.write("(\n    ", strings.Join(attributes, ",\n    "), "\n)")
	w.line("PRIMARY KEY ", strings.Join(key, ", "))
	w.line("SOURCE(", d.Source.text, ")")
	if d.Lifetime != nil {
		w.line("LIFETIME(MIN ", cmp.Or(d.Lifetime["MIN"], "0"), " MAX ", cmp.Or(d.Lifetime["MAX"], "0"), ")")
	}
	w.line("LAYOUT(", d.Layout.text, ")")
	if d.RangeMin != "" {
		w.line("RANGE(MIN ", lex.QuoteName(d.RangeMin), " MAX ", lex.QuoteName(d.RangeMax), ")")
	}
	if len(d.Settings) > 0 {
		w.line("SETTINGS(", strings.TrimPrefix(FormatStorage(&Storage{Settings: d.Settings}), " SETTINGS "), ")")
	}
	w.comment(d.Comment)
	return w.String()
}

func formatAttribute(a Attribute) string {
	var w printer
	w.write(lex.BackQuote(a.Name), " ", a.Type)
	w.writeIf(a.Default != nil, " DEFAULT ", Format(a.Default))
	w.writeIf(a.Expression != nil, " EXPRESSION ", Format(a.Expression))
	w.writeIf(a.Hierarchical, " HIERARCHICAL")
	w.writeIf(a.Bidirectional, " BIDIRECTIONAL")
	w.writeIf(a.Injective, " INJECTIVE")
	w.writeIf(a.IsObjectID, " IS_OBJECT_ID")
	return w.String()
}
