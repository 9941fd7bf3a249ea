package system

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/bind"
)

// This file lists the types, engines and the like that mergetree knows.

func (Tables) dataTypeFamilies() *bind.Generated {
	return generate(func() ([]types.Spelling, error) { return types.Spellings(), nil },
		str("name", func(s types.Spelling) string { return s.Name }),
		flag("case_insensitive", func(s types.Spelling) bool { return s.AnyCase }),
		str("alias_to", func(s types.Spelling) string { return s.AliasOf }),
	)
}

func engineNames() ([]string, error) {
	names := strings.Fields("Buffer Dictionary Distributed Join Log MaterializedView Merge Null Set StripeLog TinyLog View")
	for _, family := range []string{"", "Aggregating", "Coalescing", "Collapsing", "Graphite", "Replacing", "Summing", "VersionedCollapsing"} {
		names = append(names, family+"MergeTree", "Replicated"+family+"MergeTree")
	}
	slices.Sort(names)
	return names, nil
}

// tableEngines says what each engine supports in ClickHouse.
func (Tables) tableEngines() *bind.Generated {
	mergeTreesAnd := func(name string, others ...string) field[string] {
		return flag(name, func(engine string) bool {
			return strings.HasSuffix(engine, "MergeTree") || slices.Contains(others, engine)
		})
	}
	isReplicated := func(engine string) bool { return strings.HasPrefix(engine, "Replicated") }
	return generate(engineNames,
		str("name", func(engine string) string { return engine }),
		mergeTreesAnd("supports_settings", "Distributed", "Join", "Log", "Set", "StripeLog", "TinyLog"),
		mergeTreesAnd("supports_skipping_indices"),
		mergeTreesAnd("supports_projections"),
		mergeTreesAnd("supports_sort_order"),
		mergeTreesAnd("supports_ttl"),
		flag("supports_replication", isReplicated),
		flag("supports_deduplication", isReplicated),
		mergeTreesAnd("supports_parallel_insert", "Buffer", "Distributed", "Null"),
	)
}

func (Tables) combinators() *bind.Generated {
	return generate(func() ([]string, error) { return registry.Combinators(), nil },
		str("name", func(suffix string) string { return suffix }),
		flag("is_internal", func(string) bool { return false }), // a query can use each of these
	)
}

func (Tables) tableFunctions() *bind.Generated {
	const names = "cluster clusterAllReplicas dictionary generateSeries generate_series merge numbers numbers_mt values view"
	return generate(func() ([]string, error) { return strings.Fields(names), nil }, str("name", func(name string) string { return name }))
}
