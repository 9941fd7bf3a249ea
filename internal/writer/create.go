package writer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// localEngines are those of the databases that keep their own tables. All become Atomic.
var localEngines = []string{"Atomic", "Replicated", "Shared", "Memory", "Lazy", "Ordinary"}

func (r *run) createDatabase(create *parse.CreateDatabase) error {
	name := create.Name.Database
	exists := r.files.HasDatabase(name) || system.IsDatabase(name)
	switch engine := cmp.Or(create.Engine, &parse.Engine{Name: "Atomic"}).Name; {
	case exists && create.IfNotExists:
		return nil
	case exists:
		return fmt.Errorf("database %s exists already", name)
	case create.Attach:
		return errs.Unsupported("ATTACH DATABASE")
	case !slices.Contains(localEngines, engine):
		return errs.Unsupported("a database with the engine %s", engine)
	case engine == "Ordinary" && !r.isOn("allow_deprecated_database_ordinary"):
		return errors.New("the engine Ordinary needs SET allow_deprecated_database_ordinary = 1")
	}
	r.files.PutDatabase(name, create.Comment)
	return nil
}

// claim returns the name of a new table, view or dictionary. It reports false if one that exists is to stay.
func (r *run) claim(definition parse.Definition) (name parse.TableName, free bool, err error) {
	name = r.qualified(definition.Name)
	if definition.Temporary {
		return name, false, errs.Unsupported("temporary tables")
	}
	if err := r.checkDatabase(name.Database); err != nil {
		return name, false, err
	}
	switch old := r.files.Table(name); {
	case old == nil && definition.MustExist:
		_, err = r.table(name)
		return name, false, err
	case old == nil:
		return name, true, nil
	case definition.IfNotExists:
		return name, false, nil
	case old.Detached:
		return name, false, fmt.Errorf("table %s.%s exists already, and is detached", name.Database, name.Table)
	case !definition.OrReplace:
		return name, false, fmt.Errorf("table %s.%s exists already", name.Database, name.Table)
	}
	if inner := r.innerOf(r.files.Table(name)); inner != nil {
		r.files.Remove(inner)
	}
	return name, true, nil
}

// attach undoes DETACH.
func (r *run) attach(definition parse.Definition) error {
	name := r.qualified(definition.Name)
	switch stored := r.files.Table(name); {
	case stored == nil:
		_, err := r.table(name)
		return err
	case stored.Detached:
		r.files.SetDetached(stored, false)
	case !definition.IfNotExists:
		return fmt.Errorf("table %s.%s is attached already", name.Database, name.Table)
	}
	return nil
}

func (r *run) createTable(create parse.CreateTable) error {
	if create.Attach && create.Columns == nil && create.Engine == nil {
		return r.attach(create.Definition)
	}
	name, free, err := r.claim(create.Definition)
	if !free || err != nil {
		return err
	}
	create.Settings, _ = schema.SplitSettings(create.Storage)
	selected, err := r.takeColumns(&create)
	if err != nil {
		return err
	}
	var parts []part.Info
	var model *catalog.Table
	if create.Clone {
		if model, err = r.table(create.AsTable); err != nil {
			return err
		}
		parts = r.folder(model).Parts()
	}
	table, err := r.define(name, parse.CreateTable{Definition: create.Definition, Schema: create.Schema, Storage: create.Storage, AsFunction: create.AsFunction})
	switch {
	case err != nil:
		return err
	case model != nil:
		return r.copyParts(table, model, parts)
	case selected == nil:
		return nil
	}
	if table, err = r.destination(name); err != nil {
		return err
	}
	b, err := r.blockOf(table, nil, selected)
	if err != nil {
		return err
	}
	return r.deliver(b, origin{})
}

// takeColumns gives a new table what it takes from a query or another table. It returns the query's rows if they are wanted.
func (r *run) takeColumns(create *parse.CreateTable) (selected *query.Result, err error) {
	var source parse.Query
	switch engine := create.Engine; {
	case create.AsTable.Table != "":
		return nil, r.inherit(create)
	case create.AsSelect != nil && !create.Empty:
		selected, err = r.runner.Run(create.AsSelect)
		if err == nil && create.Columns == nil {
			create.Columns = selected.Definitions()
		}
		return selected, err
	case create.Columns != nil:
		return nil, nil
	case create.AsSelect != nil:
		source = create.AsSelect
	case create.AsFunction != nil:
		source = selectAll(&parse.Table{Function: create.AsFunction})
	case engine != nil && engine.Name == "Distributed":
		source = selectAll(&parse.Table{Function: &parse.Call{Name: "cluster", Args: engine.Args[:min(3, len(engine.Args))]}})
	case engine != nil && engine.Name == "Merge":
		source = selectAll(&parse.Table{Function: &parse.Call{Name: "merge", Args: engine.Args}})
	default:
		return nil, nil
	}
	described, err := r.runner.Describe(source)
	if err == nil {
		create.Columns = described.Definitions()
	}
	return nil, err
}

func selectAll(from *parse.Table) *parse.Select {
	return &parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: from}
}

// inherit takes the columns of another table, and whatever else the new one does not state.
func (r *run) inherit(create *parse.CreateTable) error {
	other, err := r.table(create.AsTable)
	if err != nil {
		return err
	}
	if hasInner(other) {
		if other, err = r.table(other.Target); err != nil {
			return err
		}
	}
	own, model := &create.Storage, new(parse.CreateTable)
	if table, ok := other.Definition.(*parse.CreateTable); ok {
		model = table
	} else if own.Engine == nil {
		return fmt.Errorf("%s is no table, so the new one needs an ENGINE", other)
	}
	if own.Engine == nil {
		own.Engine, own.TTL, own.Settings = model.Engine, slices.Concat(own.TTL, model.TTL), slices.Concat(model.Settings, own.Settings)
	}
	create.Comment = cmp.Or(create.Comment, model.Comment)
	create.Columns, create.Constraints = nil, model.Constraints
	for _, column := range other.Columns {
		definition := column.ColumnDef
		if !schema.IsMergeTree(own.Engine) {
			definition.TTL = nil
		}
		create.Columns = append(create.Columns, definition)
	}
	r.schema.Inherits = true
	if !schema.IsMergeTree(own.Engine) {
		return nil
	}
	create.Indexes, create.Projections = model.Indexes, model.Projections
	if own.OrderBy == nil {
		own.OrderBy, own.Descending = model.OrderBy, model.Descending
	}
	own.PrimaryKey, own.SampleBy = cmp.Or(own.PrimaryKey, model.PrimaryKey), cmp.Or(own.SampleBy, model.SampleBy)
	own.PartitionBy = cmp.Or(own.PartitionBy, model.PartitionBy)
	return nil
}

// define checks a table and stores it, with a folder if its engine has files.
func (r *run) define(name parse.TableName, create parse.CreateTable) (*catalog.Table, error) {
	create.Definition = parse.Definition{Name: name, Comment: create.Comment}
	table, err := r.schema.Table(name, create)
	if err != nil {
		return nil, err
	}
	switch table.UUID = r.files.NewUUID(name); table.Kind {
	case catalog.MergeTree:
		r.files.NewFolder(table.UUID, map[string][]byte{"format_version.txt": []byte("1")})
	case catalog.Log:
		r.files.NewFolder(table.UUID, nil)
	case catalog.Set, catalog.Join:
		r.files.NewFolder(table.UUID, map[string][]byte{logfile.Staging: nil})
	default:
	}
	r.files.Put(name, table.UUID, table.Definition)
	return table, nil
}

func (r *run) createDictionary(create parse.CreateDictionary) error {
	if create.Attach && create.Body == "" {
		return r.attach(create.Definition)
	}
	name, free, err := r.claim(create.Definition)
	if !free || err != nil {
		return err
	}
	if err := r.schema.Dictionary(name, &create); err != nil {
		return err
	}
	r.files.Put(name, r.files.NewUUID(name), &create)
	return nil
}

func (r *run) checkUserFunction(name string) error {
	if r.binder.Env.Functions.Find(name) != nil || registry.Exists(name) {
		return fmt.Errorf("function %s is ClickHouse's own", name)
	}
	return nil
}

func (r *run) createFunction(create *parse.CreateFunction) error {
	name := create.Name.Table
	if err := r.checkUserFunction(name); err != nil {
		return err
	}
	switch {
	case !r.files.HasFunction(name) || create.OrReplace:
		var params []string
		for _, param := range create.Body.Params {
			params = append(params, lex.BackQuote(param))
		}
		r.files.PutFunction(name, fmt.Sprintf("CREATE FUNCTION %s AS (%s) -> (%s)", lex.BackQuote(name), strings.Join(params, ", "), parse.Format(create.Body.Body)))
	case !create.IfNotExists:
		return fmt.Errorf("function %s exists already", name)
	}
	return nil
}
