package system

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/parse"
)

// A retention is one step of a pattern of a Graphite rollup, with the tables that use the rollup.
type retention struct {
	serverconfig.Pattern
	serverconfig.Retention
	rollup   string
	priority uint16
	tables   []*table
}

// rollupName returns the last argument of a GraphiteMergeTree, or "" for another engine.
func rollupName(t *catalog.Table) string {
	create, ok := t.Definition.(*parse.CreateTable)
	if !ok || t.Engine.Family != catalog.Graphite || len(create.Engine.Args) == 0 {
		return ""
	}
	if name, ok := create.Engine.Args[len(create.Engine.Args)-1].(*parse.Literal); ok {
		return name.Text
	}
	return ""
}

func (t Tables) retentions() (rows []retention, _ error) {
	all, err := t.list()
	users := map[string][]*table{}
	for _, table := range all {
		if name := rollupName(table.definition()); name != "" {
			users[name] = append(users[name], table)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		patterns := t.Catalog.Server(t.Context).Rollups[name]
		if patterns == nil {
			return nil, errs.Unsupported("table %s has the rollup rules %q, which the server has not recorded", users[name][0].definition(), name)
		}
		for i, pattern := range patterns {
			row := retention{Pattern: pattern, rollup: name, priority: uint16(i + 1), tables: users[name]}
			if pattern.IsDefault {
				row.priority = math.MaxUint16
			}
			if pattern.Retentions == nil {
				rows = append(rows, row)
			}
			for _, row.Retention = range pattern.Retentions {
				rows = append(rows, row)
			}
		}
	}
	return rows, err
}

// function returns the aggregate function's own name, without its parameters.
func (r retention) function() string {
	written, _, _ := strings.Cut(r.Function, "(")
	for _, def := range registry.Defs() {
		names := strings.Fields(def.Names)
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, written) }) {
			return names[0]
		}
	}
	return written
}

func (t Tables) graphiteRetentions() *bind.Generated {
	users := func(r retention) []*table { return r.tables }
	return generate(t.retentions,
		str("config_name", func(r retention) string { return r.rollup }),
		str("rule_type", func(r retention) string { return r.RuleType }),
		str("regexp", func(r retention) string { return r.Regexp }),
		str("function", retention.function),
		number("age", types.UInt64, func(r retention) uint64 { return r.Age }),
		number("precision", types.UInt64, func(r retention) uint64 { return r.Precision }),
		number("priority", types.UInt16, func(r retention) uint16 { return r.priority }),
		flag("is_default", func(r retention) bool { return r.IsDefault }),
		array(users, str("Tables.database", func(t *table) string { return t.database })),
		array(users, str("Tables.table", func(t *table) string { return t.name })),
	)
}
