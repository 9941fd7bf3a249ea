package system

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

type database struct {
	name string
	parse.CreateDatabase
}

// databaseNamed gives the databases that need no files the engine that ClickHouse gives them.
func databaseNamed(ctx context.Context, c *catalog.Catalog, name string) database {
	if stored := c.DatabaseDefinition(ctx, name); stored != nil {
		return database{name, *stored}
	}
	if IsDatabase(name) {
		return database{name, parse.CreateDatabase{Engine: &parse.Engine{Name: "Memory"}}}
	}
	return database{name: name}
}

// DatabaseQuery returns the statement that would make a database, with its secrets hidden.
func DatabaseQuery(ctx context.Context, c *catalog.Catalog, name string, layout parse.Layout) string {
	create := databaseNamed(ctx, c, name).CreateDatabase
	create.Definition = parse.Definition{Name: parse.TableName{Database: name}, Comment: create.Comment}
	return secret.Hide(parse.FormatCreate(&create, layout))
}

func (d database) engine() string {
	if d.Engine == nil {
		return ""
	}
	return d.Engine.Name
}

// engineFull hides the secrets within a statement, since a table's engine of the same name has them elsewhere.
func (d database) engineFull() string {
	statement := secret.Hide(parse.FormatCreate(&parse.CreateDatabase{Engine: d.Engine, Settings: d.Settings}, parse.OneLine))
	_, engine, _ := strings.Cut(statement, "ENGINE = ")
	return engine
}

func (t Tables) databases() *bind.Generated {
	list := func() (all []database, _ error) {
		stored, err := t.Catalog.Databases(t.Context)
		names := append([]string{"INFORMATION_SCHEMA", informationSchema, "system"}, stored...)
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			all = append(all, databaseNamed(t.Context, t.Catalog, name))
		}
		return all, err
	}
	return withAlias(generate(list,
		str("name", func(d database) string { return d.name }),
		str("engine", database.engine),
		str("data_path", func(d database) string { data, _ := t.Catalog.DatabasePaths(t.Context, d.name); return data }),
		str("metadata_path", func(d database) string {
			_, definitions := t.Catalog.DatabasePaths(t.Context, d.name)
			return definitions
		}),
		uuid(func(d database) string { return d.UUID }),
		str("engine_full", database.engineFull),
		str("comment", func(d database) string { return d.Comment }),
		flag("is_external", func(d database) bool {
			return d.Engine != nil && !place.KeepsFiles(d.engine()) && d.engine() != "Shared"
		}),
	), "database", "name")
}
