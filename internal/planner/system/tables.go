package system

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

// A table is a row of system.tables. Its definition and parts are read only if a field asks.
type table struct {
	database, name string
	definition     func() *catalog.Table             // empty if it cannot be read
	snapshot       func() (*catalog.Snapshot, error) // nil if it has no parts of its own
}

// list fails if a database cannot be listed, since it would seem to have no tables.
func (t Tables) list() (tables []*table, err error) {
	databases, err := t.Catalog.Databases()
	for _, database := range databases {
		if t.Only != "" && database != t.Only {
			continue
		}
		names, err := t.Catalog.Tables(database)
		if err != nil && !errors.Is(err, place.ErrForeignDatabase) && !errors.Is(err, catalog.ErrNotFound) {
			return nil, err
		}
		for _, name := range names {
			tables = append(tables, t.newTable(database, name))
		}
	}
	return tables, err
}

func (t Tables) newTable(database, name string) *table {
	row := &table{database: database, name: name}
	lookUp := sync.OnceValues(func() (*catalog.Table, error) { return t.Catalog.Table(database, name) })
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
		return definition.PartialSnapshot()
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

func (t *table) sum(measure func(*catalog.TablePart) int64) (total int64) {
	for _, p := range t.parts() {
		total += measure(p)
	}
	return total
}

func (t Tables) databases() *bind.Generated {
	list := func() ([]string, error) {
		stored, err := t.Catalog.Databases()
		all := append([]string{"INFORMATION_SCHEMA", informationSchema, "system"}, stored...)
		slices.Sort(all)
		return slices.Compact(all), err
	}
	engine := func(name string) string {
		if create := t.Catalog.DatabaseDefinition(name); create != nil && create.Engine != nil {
			return create.Engine.Name
		}
		return ""
	}
	return generate(list, str("name", func(name string) string { return name }), str("engine", engine))
}

func (t Tables) tables() *bind.Generated {
	defined := func(name string, value func(*catalog.Table) string) field[*table] {
		return str(name, func(t *table) string { return value(t.definition()) })
	}
	code := func(name string, value func(*catalog.Table) string) field[*table] {
		return sql(name, func(t *table) string { return value(t.definition()) })
	}
	total := func(name string, measure func(*catalog.TablePart) int64) field[*table] {
		return size(name, func(t *table) int64 { return t.sum(measure) }).where((*table).isWhole)
	}
	return generate(t.list,
		str("database", func(t *table) string { return t.database }),
		str("name", func(t *table) string { return t.name }),
		uuid(func(t *table) string { return t.definition().UUID }),
		defined("engine", func(t *catalog.Table) string { return t.EngineName }),
		flag("is_temporary", func(*table) bool { return false }),
		defined("create_table_query", func(t *catalog.Table) string { return CreateQuery(t, parse.OneLine) }),
		code("engine_full", engineFull),
		code("as_select", asSelect),
		code("partition_key", partitionKey),
		code("sorting_key", func(t *catalog.Table) string { return parse.FormatList(t.SortingKey.Exprs) }),
		code("primary_key", func(t *catalog.Table) string { return parse.FormatList(t.PrimaryKey.Exprs) }),
		code("sampling_key", func(t *catalog.Table) string { return parse.Format(t.SampleBy) }),
		total("total_rows", func(p *catalog.TablePart) int64 { return int64(p.Rows) }),
		total("total_bytes", func(p *catalog.TablePart) int64 { return filesSize(p, anyFile).Stored }),
		total("total_bytes_uncompressed", func(p *catalog.TablePart) int64 { return filesSize(p, anyFile).Decoded }),
		total("active_parts", func(*catalog.TablePart) int64 { return 1 }),
		total("total_marks", marks),
		defined("comment", func(t *catalog.Table) string { return t.Comment }),
		str("read_error", (*table).readError),
	)
}

// detachedTables has, beyond ClickHouse's rows and columns, the parts that no definition claims, and
// the directory by which each table can be opened.
func (t Tables) detachedTables() *bind.Generated {
	return generate(t.Catalog.DetachedTables,
		str("database", func(d place.DetachedTable) string { return d.Database }),
		str("table", func(d place.DetachedTable) string { return d.Name }),
		uuid(func(d place.DetachedTable) string { return d.UUID }),
		str("metadata_path", func(d place.DetachedTable) string { return d.Definition }),
		flag("is_permanently", func(place.DetachedTable) bool { return true }),
		str("data_path", func(d place.DetachedTable) string { return d.Directory }),
	)
}
