package system

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A table is a row of system.tables. Its definition and parts are read only if a field asks.
type table struct {
	*preloader
	ctx            context.Context
	database, name string
	beforeLookUp   func()
	definition     func() *catalog.Table             // empty if it cannot be read
	snapshot       func() (*catalog.Snapshot, error) // nil if it has no parts of its own
	diskNames      func() []string
	target         func() *table // where a materialized view's rows are; itself for any other table
}

// list fails if a database cannot be listed, since it would seem to have no tables.
func (t Tables) list() (tables []*table, err error) {
	databases, err := t.Catalog.Databases(t.Context)
	for _, database := range databases {
		if t.Only != "" && database != t.Only {
			continue
		}
		names, err := t.Catalog.Tables(t.Context, database)
		if err != nil && !errors.Is(err, place.ErrForeignDatabase) && !errors.Is(err, catalog.ErrNotFound) {
			return nil, err
		}
		for _, name := range names {
			tables = append(tables, t.newTable(database, name))
		}
	}
	if t.Catalog.Slow() {
		t.loadTogether(tables)
	}
	shared := &preloader{ctx: t.Context, tables: tables}
	for _, row := range tables {
		row.preloader = shared
	}
	return tables, err
}

func (t Tables) newTable(database, name string) *table {
	row := &table{ctx: t.Context, database: database, name: name, beforeLookUp: func() {}}
	lookUp := sync.OnceValues(func() (*catalog.Table, error) {
		row.beforeLookUp()
		return t.Catalog.Table(t.Context, database, name)
	})
	row.definition = func() *catalog.Table {
		if definition, err := lookUp(); err == nil {
			return definition
		}
		return &catalog.Table{}
	}
	row.snapshot = sync.OnceValues(func() (*catalog.Snapshot, error) {
		definition, err := lookUp()
		if errors.Is(err, catalog.ErrNotFound) { // it has just been dropped
			return nil, nil
		}
		if err != nil || !mayHaveParts(definition) {
			return nil, err
		}
		return definition.PartialSnapshot(t.Context)
	})
	row.diskNames = sync.OnceValue(func() []string { return row.definition().DiskNames(t.Context) })
	row.target = sync.OnceValue(func() *table {
		if target := row.definition().Target; target.Table != "" {
			return t.newTable(target.Database, target.Table)
		}
		return row
	})
	return row
}

// mayHaveParts includes a table without an engine, whose definition cannot be read.
func mayHaveParts(t *catalog.Table) bool {
	return t.Kind == catalog.MergeTree && t.Target.Table == "" || t.EngineName == "" || strings.HasSuffix(t.EngineName, "MergeTree")
}

func (t *table) parts() []*catalog.TablePart {
	if snapshot, _ := t.snapshot(); snapshot != nil {
		return snapshot.Parts
	}
	return nil
}

// isWhole reports whether the table has parts of its own, and all of them can be opened.
func (t *table) isWhole() bool {
	snapshot, _ := t.snapshot()
	return snapshot != nil && len(snapshot.Damaged) == 0
}

// readError returns the first of those of the table's parts.
func (t *table) readError() string {
	for _, p := range t.activeParts() {
		if message := p.readError(); message != "" {
			return message
		}
	}
	return ""
}

func (t *table) sum(measure func(context.Context, *catalog.TablePart) int64) (total int64) {
	for _, p := range t.parts() {
		total += measure(t.ctx, p)
	}
	return total
}

// measured returns the table whose size is this one's: for a materialized view without TO, its inner table.
func (t *table) measured() *table {
	if view, ok := t.definition().Definition.(*parse.CreateView); ok && view.To.Table == "" {
		return t.target()
	}
	return t
}

func (t *table) dataPaths() (paths []string) {
	for _, dir := range t.target().definition().Directories(t.ctx) {
		paths = append(paths, place.FolderText(dir))
	}
	return paths
}

func (t *table) diskName(disk int) string {
	if names := t.diskNames(); disk < len(names) {
		return names[disk]
	}
	return ""
}

// hasOwnData reports whether a table has a directory. That of a Distributed one holds unsent inserts.
func hasOwnData(t *catalog.Table) bool {
	return strings.HasSuffix(t.EngineName, "MergeTree") || t.Definition == nil && t.Kind == catalog.MergeTree ||
		slices.Contains([]string{"Log", "TinyLog", "StripeLog", "Set", "Join", "File", "Distributed", "EmbeddedRocksDB"}, t.EngineName)
}

// viewsFedBy returns a function that gives the materialized views which a table's inserts fill.
func (t Tables) viewsFedBy() func(*table) []*table {
	bySource := sync.OnceValue(func() map[parse.TableName][]*table {
		views := map[parse.TableName][]*table{}
		all, _ := Tables{Binder: t.Binder}.list() // listing the rows reports any failure
		for _, view := range all {
			source := feeder(view.definition())
			views[source] = append(views[source], view)
		}
		return views
	})
	return func(t *table) []*table { return bySource()[parse.TableName{Database: t.database, Table: t.name}] }
}

func (t Tables) tables() *bind.Generated {
	defined := func(name string, value func(*catalog.Table) string) field[*table] {
		return str(name, func(t *table) string { return value(t.definition()) })
	}
	code := func(name string, value func(*catalog.Table) string) field[*table] {
		return sql(name, func(t *table) string { return value(t.definition()) })
	}
	ofParts := func(name string, measure func(context.Context, *catalog.TablePart) int64) field[*table] {
		return size(name, func(t *table) int64 {
			t.preload(name, func(p *catalog.TablePart) { measure(t.ctx, p) })
			return t.sum(measure)
		}).where((*table).isWhole)
	}
	total := func(name string, measure func(context.Context, *catalog.TablePart) int64) field[*table] {
		return ofOwner((*table).measured, ofParts(name, measure))[0]
	}
	spec := func(row *table) place.TableSpec {
		spec, _ := t.Catalog.Locate(row.ctx, place.Key{Database: row.database, Name: row.name}, new(vfs.Watch)) // read_error has any failure
		return spec
	}
	views := t.viewsFedBy()
	return withAlias(generate(t.list,
		str("database", func(t *table) string { return t.database }),
		str("name", func(t *table) string { return t.name }),
		uuid(func(t *table) string { return t.definition().UUID }),
		defined("engine", func(t *catalog.Table) string { return t.EngineName }),
		flag("is_temporary", func(*table) bool { return false }),
		strs("data_paths", (*table).dataPaths),
		str("metadata_path", func(t *table) string { return spec(t).DefinitionPath() }),
		moment("metadata_modification_time", func(t *table) time.Time { return spec(t).DefinitionTime(t.ctx) }),
		array(views, str("dependencies_database", func(view *table) string { return view.database })),
		array(views, str("dependencies_table", func(view *table) string { return view.name })),
		defined("create_table_query", func(t *catalog.Table) string { return CreateQuery(t, parse.OneLine) }),
		code("engine_full", engineFull),
		code("as_select", asSelect),
		array(func(t *table) []*parse.Placeholder { return viewParameters(t.definition()) }, tuple("parameterized_view_parameters",
			str("name", func(p *parse.Placeholder) string { return p.Name }),
			str("type", func(p *parse.Placeholder) string { return p.Type }),
		)),
		code("partition_key", func(t *catalog.Table) string { return partitionKey(own(t)) }),
		code("sorting_key", func(t *catalog.Table) string { return parse.FormatList(own(t).SortingKey.Exprs) }),
		code("primary_key", func(t *catalog.Table) string { return parse.FormatList(own(t).PrimaryKey.Exprs) }),
		code("sampling_key", func(t *catalog.Table) string { return parse.Format(own(t).SampleBy) }),
		defined("storage_policy", storagePolicy),
		total("total_rows", func(_ context.Context, p *catalog.TablePart) int64 { return int64(p.Rows) }),
		total("total_bytes", func(ctx context.Context, p *catalog.TablePart) int64 { return filesSize(ctx, p, anyFile).Stored }),
		total("total_bytes_uncompressed", decompressedBytes),
		size("parts", func(t *table) int64 { snapshot, _ := t.snapshot(); return int64(snapshot.PartsOnDisk()) }).where((*table).isWhole),
		ofParts("active_parts", func(context.Context, *catalog.TablePart) int64 { return 1 }),
		ofParts("total_marks", marks),
		defined("comment", func(t *catalog.Table) string { return t.Comment }),
		flag("has_own_data", func(t *table) bool { return hasOwnData(t.definition()) }),
		defined("target_database", func(t *catalog.Table) string { return t.Target.Database }),
		defined("target_table", func(t *catalog.Table) string { return t.Target.Table }),
		defined("definer", definer),
		str("read_error", (*table).readError),
	), "table", "name")
}

// own returns an empty table for a materialized view, whose keys and indexes are those of its target.
func own(t *catalog.Table) *catalog.Table {
	if t.Target.Table != "" {
		return &catalog.Table{}
	}
	return t
}
