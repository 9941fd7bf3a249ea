package system

import (
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/planner/bind"
)

// settings has is_honoured, a column of our own. A setting that is fixed at its default is readonly.
func (t Tables) settings() *bind.Generated {
	defaults := settings.Defaults()
	in := func(options *settings.Settings) func(string) string {
		return func(name string) string { text, _ := options.Get(name); return text }
	}
	value, usual := in(t.Env.Settings), in(&defaults)
	unconstrained := func(string) bool { return false }
	return generate(func() ([]string, error) { return settings.Names(), nil },
		str("name", func(name string) string { return name }),
		sql("value", value),
		flag("changed", func(name string) bool { return value(name) != usual(name) }),
		str("min", value).where(unconstrained),
		str("max", value).where(unconstrained),
		flag("readonly", func(name string) bool { return settings.Define(name).Fixed }),
		str("type", func(name string) string { return settings.Define(name).Type }),
		str("default", usual),
		str("alias_for", func(name string) string { return settings.Define(name).AliasFor }),
		flag("is_obsolete", func(name string) bool { return settings.Define(name).Obsolete }),
		flag("is_honoured", settings.IsHonoured),
	)
}
