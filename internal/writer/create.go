package writer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// claim makes room for a new table or view. It reports false if one that exists is to stay.
func (r *run) claim(definition *parse.Definition) (name parse.TableName, free bool, err error) {
	name = r.qualified(definition.Name)
	if definition.Temporary {
		return name, false, errs.Unsupported("temporary tables")
	}
	if err := r.checkDatabase(name.Database); err != nil {
		return name, false, err
	}
	switch _, err := os.Stat(r.files.tableFile(name)); {
	case err != nil:
		return name, true, nil
	case definition.IfNotExists:
		return name, false, nil
	case !definition.OrReplace:
		return name, false, fmt.Errorf("table %s.%s exists already", name.Database, name.Table)
	}
	r.views = slices.DeleteFunc(r.views, func(v *view) bool { return v.name == name })
	return name, true, errors.Join(r.files.removeTable(name), r.files.removeTable(innerName(name)))
}

func (r *run) createTable(create *parse.CreateTable) error {
	var selected *result
	var err error
	switch {
	case create.AsFunction != nil:
		err = errs.Unsupported("CREATE TABLE AS a table function; use AS SELECT")
	case create.AsTable.Table != "":
		err = r.inherit(create)
	case create.AsSelect != nil:
		if selected, err = r.query(r.binder(), create.AsSelect, !create.Empty); err == nil && create.Columns == nil {
			create.Columns = selected.definitions()
		}
	}
	if err != nil {
		return err
	}
	name, free, err := r.claim(&create.Definition)
	if !free || err != nil {
		return err
	}
	table, err := r.define(name, &parse.CreateTable{Definition: create.Definition, Schema: create.Schema, Storage: create.Storage})
	if err != nil || selected == nil || create.Empty {
		return err
	}
	return r.insertResult(table, nil, selected)
}

// inherit takes the columns of another table, and whatever else the new one does not state.
func (r *run) inherit(create *parse.CreateTable) error {
	other, err := r.table(create.AsTable)
	if err != nil {
		return err
	}
	for _, column := range other.Columns {
		create.Columns = append(create.Columns, column.ColumnDef)
	}
	model, ok := other.Definition.(*parse.CreateTable)
	if !ok || create.Engine != nil && !isMergeTree(create.Engine) {
		return nil
	}
	create.Indexes, create.Projections, create.Constraints = model.Indexes, model.Projections, model.Constraints
	own := &create.Storage
	if own.Engine == nil {
		own.Engine, own.TTL, own.Settings = model.Engine, model.TTL, slices.Concat(model.Settings, own.Settings)
	}
	if own.OrderBy == nil && own.PrimaryKey == nil {
		own.OrderBy, own.Descending, own.PrimaryKey = model.OrderBy, model.Descending, model.PrimaryKey
		own.SampleBy = cmp.Or(own.SampleBy, model.SampleBy)
	}
	own.PartitionBy = cmp.Or(own.PartitionBy, model.PartitionBy)
	return nil
}

// define stores a table's definition, and checks it by reading it back and making a part of no rows.
func (r *run) define(name parse.TableName, create *parse.CreateTable) (_ *catalog.Table, err error) {
	if create.Columns, err = r.completeColumns(create.Columns); err != nil {
		return nil, err
	}
	if create.Engine == nil {
		create.Engine = &parse.Engine{Name: "MergeTree"}
	}
	if isMergeTree(create.Engine) {
		if create.Storage, err = standalone(create.Storage); err != nil {
			return nil, err
		}
		if err := r.files.addStored(uuidOf(name), "", map[string][]byte{"format_version.txt": []byte("1")}); err != nil {
			return nil, err
		}
	}
	if err := r.files.addTable(name, &create.Definition, create); err != nil {
		return nil, err
	}
	table, err := r.table(name)
	if err != nil || !isMergeTree(create.Engine) {
		return table, err
	}
	if err := table.Readable(); err != nil {
		return nil, err
	}
	return table, r.check(table)
}

func isMergeTree(engine *parse.Engine) bool { return strings.HasSuffix(engine.Name, "MergeTree") }

// standalone removes what needs a cluster or more disks, and states what ClickHouse would.
func standalone(storage parse.Storage) (parse.Storage, error) {
	isLiteral := func(kind parse.LiteralKind) func(parse.Expr) bool {
		return func(e parse.Expr) bool {
			literal, ok := e.(*parse.Literal)
			return ok && literal.Kind == kind
		}
	}
	engine := *storage.Engine
	if slices.ContainsFunc(engine.Args, isLiteral(parse.Number)) {
		return storage, errs.Unsupported("the old syntax of %s; use ORDER BY and PARTITION BY", engine.Name)
	}
	if plain := strings.TrimPrefix(strings.TrimPrefix(engine.Name, "Replicated"), "Shared"); plain != engine.Name {
		if engine.Name = plain; len(engine.Args) >= 2 && isLiteral(parse.String)(engine.Args[0]) {
			engine.Args = engine.Args[2:]
		}
	}
	if len(engine.Args) == 0 {
		engine.Args = nil
	}
	storage.Engine = &engine
	storage.OrderBy = cmp.Or[parse.Expr](storage.OrderBy, storage.PrimaryKey, &parse.Call{Name: "tuple"})

	var rules []parse.TTLRule
	for _, rule := range storage.TTL {
		if !strings.HasPrefix(strings.ToUpper(rule.Action), "TO") {
			rules = append(rules, rule)
		}
	}
	storage.TTL, storage.Settings = rules, standaloneSettings(storage.Settings)
	return storage, nil
}

// standaloneSettings keeps the last value of each setting.
func standaloneSettings(list []parse.Setting) (kept []parse.Setting) {
	named := func(name string) func(parse.Setting) bool {
		return func(setting parse.Setting) bool { return setting.Name == name }
	}
	for i, setting := range list {
		if setting.Name != "storage_policy" && setting.Name != "disk" && !slices.ContainsFunc(list[i+1:], named(setting.Name)) {
			kept = append(kept, setting)
		}
	}
	if slices.ContainsFunc(kept, named("index_granularity")) {
		return kept
	}
	granularity := &parse.Literal{Kind: parse.Number, Text: strconv.Itoa(part.DefaultGranularity)}
	return append(kept, parse.Setting{Name: "index_granularity", Value: granularity})
}
