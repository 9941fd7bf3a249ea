package settings

import (
	"cmp"
	_ "embed"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// clickHouseSettings is ClickHouse 26.7's system.settings, with the columns of a Definition.
//
//go:embed clickhouse_settings.tsv
var clickHouseSettings string

// A Definition is what ClickHouse says of a setting.
type Definition struct {
	Type, Default, AliasFor string
	Obsolete                bool
	// Fixed is set if no value but the default is accepted.
	Fixed bool
}

var definitions = sync.OnceValue(func() map[string]Definition {
	byName, unescape := make(map[string]Definition), strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\'`, "'")
	for line := range strings.Lines(clickHouseSettings) {
		f := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		byName[f[0]] = Definition{Type: f[1], Default: unescape.Replace(f[2]), AliasFor: f[3], Obsolete: f[4] == "1"}
	}
	for name := range strings.FieldsSeq(fixedMeanings + fixedOthers) {
		fixed := byName[name]
		fixed.Fixed = true
		byName[name] = fixed
	}
	return byName
})

// Define describes a setting. The definition is empty for one of our own.
func Define(name string) Definition { return definitions()[name] }

// Names returns the names of all settings, ClickHouse's and our own, sorted.
func Names() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(fields())), maps.Keys(definitions())))))
}

// Known reports whether a name is a setting's.
func Known(name string) bool { return IsHonoured(name) || Define(name).Type != "" }

// IsHonoured reports whether a setting has an effect.
func IsHonoured(name string) bool {
	_, honoured := fields()[withoutAlias(name)]
	return honoured
}

func withoutAlias(name string) string {
	if _, honoured := fields()[name]; honoured { // which spares most queries the list
		return name
	}
	return cmp.Or(Define(name).AliasFor, name)
}

// An accepted is a value given to a setting that has no effect. They form a list, which copies of Settings share.
type accepted struct {
	name, text string
	earlier    *accepted
}

// with returns a list that has the value, and no other for that name.
func (a *accepted) with(name, text string) *accepted {
	switch {
	case a == nil:
		return &accepted{name, text, nil}
	case a.name == name:
		return &accepted{name, text, a.earlier}
	}
	return &accepted{a.name, a.text, a.earlier.with(name, text)}
}

// accept takes a value for a setting that has no field.
func (s *Settings) accept(name, text string) error {
	definition := Define(name)
	if definition.Type == "" {
		return errs.Unsupported("%w", errs.Unknown("setting", name, Names()))
	}
	if on, err := parseBool(text); err == nil && definition.Type == "Bool" {
		text = boolText(on)
	}
	if definition.Fixed && text != definition.Default {
		return errs.Unsupported("setting %s = %s; only its default, %q, is implemented", name, text, definition.Default)
	}
	s.accepted = s.accepted.with(name, text)
	return nil
}

// Accepted yields the values that were given to settings without effect on queries.
func (s *Settings) Accepted() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for a := s.accepted; a != nil && yield(a.name, a.text); {
			a = a.earlier
		}
	}
}

func (s *Settings) acceptedText(name string) (text string, known bool) {
	for a := s.accepted; a != nil; a = a.earlier {
		if a.name == name {
			return a.text, true
		}
	}
	return Define(name).Default, Known(name)
}
