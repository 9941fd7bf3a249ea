package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

// badMetadata makes a parser's complaint ErrCorrupt, unless it is about a feature or a limit.
func badMetadata(err error) error {
	if errors.Is(err, errs.ErrCorrupt) || errors.Is(err, errs.ErrUnsupported) || errors.Is(err, errs.ErrLimit) {
		return err
	}
	return errs.Corrupt("%w", err)
}

// defineTable builds a table from its definition.
func (c *Catalog) defineTable(spec place.TableSpec) (t *Table, err error) {
	t = &Table{Database: spec.Key.Database, Name: spec.Key.Name}
	if t.Definition, err = spec.Parse(); err == nil {
		err = c.define(t, spec)
	} else {
		err = badMetadata(err)
	}
	if engine := otherEngine(spec.Definition); err != nil && engine != "" && !spec.IsSupplied() {
		other := &Table{Database: t.Database, Name: t.Name, UUID: spec.UUID(), EngineName: engine}
		other.unreadable = unsupportedEngine(other, engine)
		return other, nil
	}
	if err != nil {
		return nil, fmt.Errorf("table %s, file %s: %w", t, spec.File, err)
	}
	return t, nil
}

// Describe returns the table that a definition would make. Its rows cannot be read.
func (c *Catalog) Describe(ctx context.Context, name parse.TableName, definition parse.Statement) (*Table, error) {
	t := &Table{Database: name.Database, Name: name.Table, Definition: definition}
	return t, c.define(t, place.TableSpec{Server: c.Server(ctx)})
}

func (c *Catalog) define(t *Table, spec place.TableSpec) error {
	switch create := t.Definition.(type) {
	case *parse.CreateTable:
		t.UUID, t.Comment = create.UUID, create.Comment
		if create.Engine != nil {
			t.EngineName = create.Engine.Name
		}
		if err := t.setColumns(create.Columns); err != nil {
			return err
		}
		if create.AsFunction != nil {
			t.Kind, t.EngineName = View, "Proxy"
			t.Query = &parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: &parse.Table{Function: create.AsFunction}}
			t.FinalQuery = &parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: &parse.Table{Function: create.AsFunction, Final: true}}
			return nil
		}
		t.setProjections(create.Projections)
		return c.defineStorage(t, spec, create.Storage, create.Indexes, create.Attach)
	case *parse.CreateView:
		t.UUID, t.Comment = create.UUID, create.Comment
		if err := t.setColumns(create.Columns); err != nil {
			return err
		}
		return c.defineView(t, spec, create)
	case *parse.CreateDictionary:
		t.UUID, t.Comment, t.EngineName = create.UUID, create.Comment, "Dictionary"
		return t.defineDictionary(create)
	}
	return errs.Corrupt("it does not define a table")
}

func (c *Catalog) defineView(t *Table, spec place.TableSpec, view *parse.CreateView) error {
	if !view.Materialized {
		t.Kind, t.EngineName, t.Query = View, "View", view.Query
		return nil
	}
	t.EngineName = "MaterializedView"
	switch {
	case view.To.Table != "":
		t.Target = parse.TableName{Database: cmp.Or(view.To.Database, t.Database), Table: view.To.Table}
	case spec.InBackup && !spec.ByTool: // which keeps the inner table's parts under the view's name
		return c.defineStorage(t, spec, view.Storage, view.Indexes, view.Attach)
	case view.UUID != "":
		t.Target = parse.TableName{Database: t.Database, Table: ".inner_id." + view.UUID}
	default:
		t.Target = parse.TableName{Database: t.Database, Table: ".inner." + spec.Stored.Name}
	}
	return nil
}

func (t *Table) setColumns(definitions []parse.ColumnDef) error {
	t.byName = make(map[string]*Column, len(definitions))
	for _, definition := range definitions {
		if t.byName[definition.Name] != nil {
			return errs.Corrupt("column %q is defined twice", definition.Name)
		}
		column := &Column{ColumnDef: definition}
		var err error
		if definition.Type == "" {
			err = errs.Unsupported("columns that do not state their type")
		} else {
			column.Type, err = types.Parse(definition.Type)
		}
		if err != nil {
			column.Type, column.Err = nil, fmt.Errorf("table %s, column %q: %w", t, column.Name, badMetadata(err))
		}
		t.Columns, t.byName[column.Name] = append(t.Columns, column), column
	}
	return nil
}

func (c *Catalog) defineStorage(t *Table, spec place.TableSpec, clauses parse.Storage, indexes []parse.IndexDef, attach bool) error {
	if clauses.Engine == nil {
		t.unreadable = errs.Unsupported("table %s has no engine of its own", t)
		return nil
	}
	family, replicated, ok := engineFamily(clauses.Engine.Name)
	if !ok {
		return c.defineOtherEngine(t, spec, clauses, attach)
	}
	t.Kind, t.Engine, t.Settings = MergeTree, Engine{Family: family, Replicated: replicated}, spec.Server.TableDefaults(replicated)
	t.addSettings(clauses.Settings)
	granularity, err := t.Engine.readArguments(&clauses)
	if err != nil {
		return err
	}
	granularity = cmp.Or(granularity, t.Settings["index_granularity"], strconv.Itoa(part.DefaultGranularity))
	if t.Granularity, err = strconv.Atoi(granularity); err != nil || t.Granularity <= 0 {
		return errs.Corrupt("%q is no index_granularity", granularity)
	}
	t.setKeys(clauses)
	for _, index := range indexes {
		t.Indexes = append(t.Indexes, &Index{IndexDef: index, Key: t.key(index.Expr, nil)})
	}
	t.addImplicitIndexes()
	t.storage, err = c.storageOf(t, spec, clauses.Settings, attach)
	return err
}

func (t *Table) addSettings(settings []parse.Setting) {
	for _, setting := range settings {
		switch value := setting.Value.(type) {
		case *parse.Literal:
			t.Settings[setting.Name] = value.Text
		case *parse.Call:
			t.Settings[setting.Name] = value.Name + "(...)" // disk(...), whose arguments may be secrets
		}
	}
}

func (t *Table) setKeys(clauses parse.Storage) {
	t.PartitionKey, t.SampleBy = t.key(clauses.PartitionBy, nil), clauses.SampleBy
	sorting := cmp.Or(clauses.OrderBy, clauses.PrimaryKey)
	t.SortingKey = t.key(sorting, clauses.Descending)
	t.PrimaryKey = t.key(cmp.Or(clauses.PrimaryKey, sorting), clauses.Descending)

	isVersion := func(expr parse.Expr) bool { return columnName(expr) == t.Engine.Version }
	if t.Engine.Family == VersionedCollapsing && !slices.ContainsFunc(t.SortingKey.Exprs, isVersion) {
		exprs := append(slices.Clone(t.SortingKey.Exprs), identifier(t.Engine.Version))
		t.SortingKey = t.key(&parse.Call{Name: "tuple", Args: exprs}, clauses.Descending)
	}
}

// KeyOf returns an expression, or the elements of a tuple, with the columns that they use.
func (t *Table) KeyOf(expr parse.Expr) Key { return t.key(expr, nil) }

func (t *Table) key(expr parse.Expr, descending []bool) Key {
	if expr == nil {
		return Key{}
	}
	key := Key{Exprs: parse.KeyElements(expr)}
	key.Descending = make([]bool, len(key.Exprs))
	copy(key.Descending, descending)

	seen := map[*Column]bool{}
	var visit func(parse.Expr) bool
	visit = func(expr parse.Expr) bool {
		column := t.owner(columnName(expr))
		if column == nil || seen[column] {
			return true
		}
		if seen[column] = true; column.DefaultKind == parse.Alias {
			parse.Walk(column.Default, visit)
		} else {
			key.Columns = append(key.Columns, column.Name)
		}
		return true
	}
	parse.Walk(expr, visit)
	return key
}

// owner returns the column that a name is, or is a subcolumn of.
func (t *Table) owner(name string) *Column {
	for {
		dot := strings.LastIndexByte(name, '.')
		if column := t.byName[name]; column != nil || dot < 0 {
			return column
		}
		name = name[:dot]
	}
}

func (t *Table) addImplicitIndexes() {
	enabled := func(kind string) bool { return t.SwitchedOn("add_minmax_index_for_"+kind+"_columns", false) }
	numeric, text, temporal := enabled("numeric"), enabled("string"), enabled("temporal")
	for _, column := range t.Columns {
		if column.Type == nil || column.DefaultKind == parse.Alias || column.DefaultKind == parse.Ephemeral {
			continue
		}
		bare, name := column.Type.Bare(), "auto_minmax_index_"+column.Name
		wanted := numeric && bare.IsNumber() || text && bare.IsString() || temporal && (bare.IsDate() || bare.IsDateTime() || bare.IsTime())
		if wanted && !slices.ContainsFunc(t.Indexes, func(index *Index) bool { return index.Name == name }) {
			index := parse.IndexDef{Name: name, Expr: identifier(column.Name), Type: parse.Engine{Name: "minmax"}, Granularity: 1}
			t.Indexes = append(t.Indexes, &Index{IndexDef: index, Key: t.key(index.Expr, nil), Implicit: true})
		}
	}
}
