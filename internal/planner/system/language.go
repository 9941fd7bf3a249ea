package system

import (
	"strings"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/planner/bind"
)

// A callable is one name of a function.
type callable struct {
	name, aliasTo, doc, family string
	isAggregate, anyCase       bool
}

func (t Tables) callables() (all []callable, _ error) {
	add := func(names string, own callable, anyCase func(string) bool) {
		for name := range strings.FieldsSeq(names) {
			own.name, own.anyCase = name, anyCase(name)
			if all = append(all, own); own.aliasTo == "" {
				own.aliasTo = name
			}
		}
	}
	for _, family := range t.Env.Functions.Families {
		for _, def := range family.Defs {
			add(def.Names, callable{doc: def.Doc, family: family.Name}, func(string) bool { return def.Flags&function.AnyCase != 0 })
		}
	}
	for _, def := range registry.Defs() {
		add(def.Names, callable{doc: def.Doc, family: "Aggregates", isAggregate: true}, def.AnyCase)
	}
	for _, def := range window.Defs() {
		add(def.Names, callable{doc: def.Doc, family: "Window functions", isAggregate: true}, func(string) bool { return true })
	}
	return all, nil
}

func (t Tables) functions() *bind.Generated {
	return generate(t.callables,
		str("name", func(c callable) string { return c.name }),
		flag("is_aggregate", func(c callable) bool { return c.isAggregate }),
		flag("case_insensitive", func(c callable) bool { return c.anyCase }),
		str("alias_to", func(c callable) string { return c.aliasTo }),
		str("description", func(c callable) string { return c.doc }),
		str("categories", func(c callable) string { return c.family }),
	)
}
