// Package system makes the tables that describe the data: those of the databases system and
// information_schema. They have those of ClickHouse's columns that files can answer, under its names and types.
//
// A table or part that cannot be read never fails a query here. It is listed with what is known
// of it, and the cause in read_error, a column of our own. A database whose definitions are out of
// reach does fail it.
package system

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

const informationSchema = "information_schema"

// IsDatabase reports whether a name is of a database that exists without being on disk.
func IsDatabase(name string) bool {
	return name == "system" || strings.EqualFold(name, informationSchema)
}

// Tables describes the catalog of one statement.
type Tables struct {
	*bind.Binder
	Only string // if not empty, the one database whose tables are listed
}

func (t Tables) generators() map[string]func() *bind.Generated {
	return map[string]func() *bind.Generated{
		"databases": t.databases, "tables": t.tables, "columns": t.columns, "parts": t.parts, "detached_parts": t.detachedParts,
		"detached_tables": t.detachedTables, "data_skipping_indices": t.skipIndexes, "settings": t.settings, "functions": t.functions,
		"macros": t.macros, "parts_columns": t.partsColumns, "mutations": t.mutations, "projections": t.projections,
		"dropped_tables": t.droppedTables, "disks": t.disks, "graphite_retentions": t.graphiteRetentions,
		"data_type_families": t.dataTypeFamilies, "table_engines": t.tableEngines, "dictionaries": t.dictionaries, "clusters": t.clusters,
		"aggregate_function_combinators": t.combinators, "table_functions": t.tableFunctions,
	}
}

// Find returns the table with a name, or nil if it is to be looked for on disk,
// where a server keeps logs such as system.query_log.
func (t Tables) Find(name parse.TableName) (*bind.Generated, error) {
	switch {
	case strings.EqualFold(name.Database, informationSchema):
		return t.schemaView(name.Table)
	case name.Database != "system":
		return nil, nil
	}
	generators := t.generators()
	if generate := generators[name.Table]; generate != nil {
		return generate(), nil
	}
	if stored, _ := t.Catalog.Tables(t.Context, "system"); slices.Contains(stored, name.Table) {
		return nil, nil
	}
	return nil, errs.Unsupported("%w", errs.Unknown("system table", name.Table, slices.Sorted(maps.Keys(generators))))
}

// CheckDatabase fails unless a database is one of these, or one whose tables can be listed.
func CheckDatabase(ctx context.Context, c *catalog.Catalog, name string) error {
	if IsDatabase(name) {
		return nil
	}
	_, err := c.Tables(ctx, name)
	return err
}
