package writer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/planner/viewsource"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// queueColumns are the virtual columns of Kafka tables and their kin, which their views may use.
const queueColumns = `Tuple(_topic LowCardinality(String), _key String, _offset UInt64, _partition UInt64, _timestamp Nullable(DateTime),
	_timestamp_ms Nullable(DateTime64(3)), "_headers.name" Array(String), "_headers.value" Array(String), _raw_message String, _error String,
	_subject String, _exchange_name String, _channel_id String, _delivery_tag UInt64, _redelivered UInt8, _message_id String,
	_path LowCardinality(String), _file LowCardinality(String), _size Nullable(UInt64), _time Nullable(DateTime), _filename LowCardinality(String))`

// innerName is the table of a materialized view that names none.
func innerName(view parse.TableName, id string) parse.TableName {
	return parse.TableName{Database: view.Database, Table: ".inner_id." + id}
}

// innerOf returns the inner table of a materialized view, or nil.
func (r *run) innerOf(t *datadir.Table) *datadir.Table {
	return r.files.Table(innerName(t.Name, t.UUID))
}

func hasInner(table *catalog.Table) bool {
	return table.Target == innerName(schema.NameOf(table), table.UUID)
}

// viewsOf returns the materialized views that an INSERT into a table feeds.
func (r *run) viewsOf(source parse.TableName) []*datadir.Table {
	return slices.DeleteFunc(r.files.Tables(""), func(t *datadir.Table) bool {
		view, ok := t.Definition.(*parse.CreateView)
		return !ok || !view.Materialized || view.Refresh != "" || t.Detached || viewsource.Of(view.Query).Name != source
	})
}

func (r *run) createView(written parse.CreateView, hasParameters bool) error {
	if written.Query == nil {
		return r.attach(written.Definition)
	}
	name, free, err := r.claim(written.Definition)
	if !free || err != nil {
		return err
	}
	written.Settings, _ = schema.SplitSettings(written.Storage)
	written.Security, written.InnerUUID = "", "" // they name users, and a folder
	create, err := schema.Resolve(r.schema, &written)
	if err != nil {
		return err
	}
	if create.Materialized {
		return r.createMaterialized(name, create)
	}
	if !hasParameters {
		if _, err := r.describeView(create); err != nil {
			return err
		}
	}
	r.files.Put(name, r.files.NewUUID(name), create)
	return nil
}

// describeView checks a view's query, and gives the view its columns unless it has some.
// For a query that needs what we lack it returns nil, and the view fails when it is used.
func (r *run) describeView(view *parse.CreateView) (*query.Result, error) {
	runner, err := r.runnerFor(view)
	if err != nil {
		return nil, err
	}
	described, err := runner.Describe(view.Query)
	if err != nil {
		return nil, errs.UnlessUnsupported(err)
	}
	for i, name := range described.Names {
		if slices.Contains(described.Names[:i], name) {
			return nil, fmt.Errorf("the query gives two columns named %s", name)
		}
	}
	if view.Columns == nil {
		view.Columns = described.Definitions()
	}
	view.Columns, err = r.schema.ViewColumns(view.Columns)
	return described, err
}

// runnerFor returns a runner that sees what a view's query does: of its source, if inserts feed it, only a block.
func (r *run) runnerFor(view *parse.CreateView) (query.Runner, error) {
	source, first := viewsource.Of(view.Query), viewsource.FirstSelect(view.Query)
	switch {
	case !view.Materialized || view.Refresh != "" || source.Name.Table == "" && source.Function == nil:
		return r.runner, nil
	case source.Function != nil:
		return r.runner, errors.New("a materialized view cannot select from a table function, unless it has REFRESH")
	case first.Prewhere != nil || source.Sample != nil || first.From == parse.Source(source) && source.Final:
		return r.runner, errors.New("a materialized view cannot have PREWHERE, SAMPLE or FINAL")
	case system.IsDatabase(source.Name.Database):
		return r.runner, nil
	}
	table, err := r.table(source.Name)
	if err != nil || table.Columns == nil {
		return r.runner, err
	}
	var virtual []pack.Column
	if table.Kind == catalog.Other {
		list, _ := types.Parse(queueColumns)
		for i, name := range list.Names {
			virtual = append(virtual, pack.Column{Name: name, Type: list.Elems[i], Values: vector.New(list.Elems[i])})
		}
	}
	return r.runner.With(source.Name, r.noRows(table).Generated(virtual...)), nil
}

func (r *run) createMaterialized(name parse.TableName, create *parse.CreateView) error {
	if create.To.Table != "" && (create.Engine != nil || create.Populate) {
		return errors.New("a materialized view with TO can have neither ENGINE nor POPULATE")
	}
	id := r.files.NewUUID(name)
	described, err := r.describeView(create)
	if err != nil {
		return err
	}
	target, err := r.targetOf(create, innerName(name, id))
	if err == nil && described != nil {
		err = r.checkTarget(described, target)
	}
	if err = errs.UnlessUnsupported(err); err != nil {
		return err
	}
	fills := create.Populate || create.Refresh != "" && !create.Empty
	create.Populate, create.Empty = false, false
	if view := r.files.Put(name, id, create); fills {
		return r.refresh(view)
	}
	return nil
}

// targetOf finds the table that a new view names, or makes its inner one.
func (r *run) targetOf(create *parse.CreateView, inner parse.TableName) (*catalog.Table, error) {
	if create.To.Table != "" {
		create.To = r.qualified(create.To)
		if !r.exists(create.To) && r.isOn("allow_materialized_view_with_bad_select") {
			return nil, nil
		}
		return r.table(create.To)
	}
	table, err := r.define(inner, parse.CreateTable{Schema: create.Schema, Storage: create.Storage})
	if err != nil {
		return nil, errors.New(err.Error()) // even if we only lack something, there is no table
	}
	definition := table.Definition.(*parse.CreateTable)
	create.InnerUUID, create.Schema, create.Storage = table.UUID, definition.Schema, definition.Storage
	return table, nil
}

// checkTarget holds the columns of a query against the table, which may be nil, that is to take them.
func (r *run) checkTarget(described *query.Result, target *catalog.Table) error {
	if target == nil || r.isOn("allow_materialized_view_with_bad_select") {
		return nil
	}
	for i, name := range described.Names {
		column := target.Column(name)
		if column == nil {
			return fmt.Errorf("the query gives a column that %s lacks: %w", target, errs.Unknown("column", name, target.ColumnNames()))
		}
		if column.DefaultKind == parse.Materialized || column.DefaultKind == parse.Alias {
			return fmt.Errorf("the query gives column %s, which in %s is %s", name, target, column.DefaultKind)
		}
		if _, err := cast.New(described.Types[i], column.Type, cast.Plain, calendar.UTC); err != nil && !described.Types[i].IsNull() {
			return fmt.Errorf("column %s: %w", name, err)
		}
	}
	return nil
}

// refresh runs a view's query over the stored tables. The rows replace those of its target, unless it appends.
func (r *run) refresh(view *datadir.Table) error {
	create := view.Definition.(*parse.CreateView)
	selected, err := r.runner.In(view.Name.Database).Run(create.Query)
	if err != nil {
		return err
	}
	b, err := r.blockForTarget(view.Name, selected)
	if err != nil {
		return err
	}
	if _, appends := lex.CutAtWord(create.Refresh, "APPEND"); create.Refresh == "" || appends != "" {
		return r.deliver(b, origin{})
	}
	if err := cmp.Or(b.CheckConstraints(), r.truncate(b.Table)); err != nil {
		return err
	}
	return r.store(b, origin{})
}
