package writer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/mutate"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// A run is one statement.
type run struct {
	files  *datadir.Change
	merges mergeSwitch
	// binder and runner have the statement's settings.
	binder *bind.Binder
	runner query.Runner
	schema schema.Checker
}

func newRun(d *Directory, files *datadir.Change, binder *bind.Binder, edit session.Edit) *run {
	runner := query.Runner{Context: binder.Context, Instance: d.instance, Edit: edit}
	env := *binder.Env
	env.Settings = new(query.ServerSettings())
	ofServer := &bind.Binder{Context: binder.Context, Env: &env, Catalog: binder.Catalog, Run: binder.Run}
	return &run{files, d.merges, binder, runner, schema.Checker{Binder: ofServer, Runner: runner}}
}

func (r *run) execute(parsed *parse.Parsed) error {
	switch statement := parsed.Statement.(type) {
	case *parse.Insert:
		return r.insert(statement)
	case *parse.CreateDatabase:
		return r.createDatabase(statement)
	case *parse.CreateTable:
		return r.createTable(*statement)
	case *parse.CreateView:
		return r.createView(*statement, slices.ContainsFunc(parsed.Placeholders, isParameter))
	case *parse.CreateDictionary:
		return r.createDictionary(*statement)
	case *parse.CreateFunction:
		return r.createFunction(statement)
	case *parse.Drop:
		return r.drop(statement)
	case *parse.Rename:
		return r.rename(statement)
	case *parse.Alter:
		return r.alter(statement)
	case *parse.Optimize:
		return r.optimize(statement)
	}
	return r.administer(parsed.Text)
}

// isOn reports whether a Boolean setting of the statement is.
func (r *run) isOn(setting string) bool { return r.runner.Options.IsOn(setting) }

func (r *run) setting(name string) string {
	text, _ := r.runner.Options.Get(name)
	return text
}

// qualified gives a name the present database, if it has none.
func (r *run) qualified(name parse.TableName) parse.TableName {
	name.Database = cmp.Or(name.Database, r.binder.Env.Database)
	return name
}

func (r *run) checkDatabase(name string) error {
	if system.IsDatabase(name) {
		return fmt.Errorf("database %s is ClickHouse's own", name)
	}
	if !r.files.HasDatabase(name) {
		return fmt.Errorf("unknown database %q: %w", name, catalog.ErrNotFound)
	}
	return nil
}

// exists reports whether there is an attached table of that name.
func (r *run) exists(name parse.TableName) bool {
	stored := r.files.Table(r.qualified(name))
	return stored != nil && !stored.Detached
}

// table returns a definition as the statement has left it so far. Only queries can read its rows.
func (r *run) table(name parse.TableName) (*catalog.Table, error) {
	if name = r.qualified(name); r.exists(name) {
		return r.schema.Describe(name, r.files.Table(name).Definition)
	}
	if err := r.checkDatabase(name.Database); err != nil {
		return nil, err
	}
	_, err := r.binder.Catalog.Table(r.binder.Context, name.Database, name.Table) // for its hints
	return nil, cmp.Or(err, fmt.Errorf("unknown table %q: %w", name.Table, catalog.ErrNotFound))
}

// holder is table, but returns the inner table of a materialized view.
func (r *run) holder(name parse.TableName) (*catalog.Table, error) {
	table, err := r.table(name)
	switch {
	case err != nil || table.Target.Table == "":
		return table, err
	case !hasInner(table):
		return nil, fmt.Errorf("materialized view %s has its rows in %s; name that", table, table.Target.Table)
	}
	return r.table(table.Target)
}

func (r *run) folder(table *catalog.Table) datadir.Folder { return r.files.Folder(table.UUID) }

// mutator returns one for the rows of a part.
func (r *run) mutator(p part.Info) mutate.Mutator {
	return mutate.Mutator{Runner: r.runner.AsServer(), Binder: r.schema.Binder, Part: p}
}

// noRows returns an empty block of a table.
func (r *run) noRows(table *catalog.Table) *block.Block { return block.Empty(r.schema.Binder, table) }

// isParameter reports a placeholder that a view keeps for those who use it.
func isParameter(p *parse.Placeholder) bool { return p.Kind == parse.Typed && p.Type != "Identifier" }
