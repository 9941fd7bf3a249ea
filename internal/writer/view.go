package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// maxCascade ends a cycle of materialized views that feed one another.
const maxCascade = 16

// A view is a materialized view, which runs its query over each block that its source gets.
type view struct {
	name, source, target parse.TableName
	query                parse.Query
	columns              []string // those that the query gives
}

// innerName is the table of a materialized view that names none.
func innerName(view parse.TableName) parse.TableName {
	return parse.TableName{Database: view.Database, Table: ".inner_id." + uuidOf(view)}
}

func (r *run) createView(create *parse.CreateView) error {
	if create.Refresh != "" {
		return errs.Unsupported("refreshable materialized views")
	}
	name, free, err := r.claim(&create.Definition)
	if !free || err != nil {
		return err
	}
	qualifier{database: r.env.Database}.query(create.Query)
	create.Security = "" // it names users
	if create.Materialized {
		return r.createMaterialized(name, create)
	}
	selected, err := r.query(r.binder(), create.Query, false)
	switch {
	case create.Columns != nil: // a query that we cannot run fails only when the view is used
		err = unlessUnsupported(err)
	case err == nil:
		create.Columns = selected.definitions()
	}
	if err != nil {
		return err
	}
	return r.files.addTable(name, &create.Definition, create)
}

func (r *run) createMaterialized(name parse.TableName, create *parse.CreateView) error {
	v := &view{name: name, source: sourceOf(create.Query), target: innerName(name), query: create.Query}
	if v.source.Table == "" {
		return errs.Unsupported("a materialized view that does not select from one table")
	}
	source, err := r.table(v.source)
	if err != nil {
		return err
	}
	if source.Target.Table != "" {
		return errs.Unsupported("a materialized view that selects from another; select from the table after that one's TO")
	}
	binder := r.binder()
	if source.Kind != catalog.MergeTree && source.Kind != catalog.View { // such as a Null table, of which only the columns are known
		binder = r.binderOver(r.newBlock(source, 0, nil))
	}
	selected, err := r.query(binder, v.query, create.Populate)
	if err != nil {
		return err
	}
	if v.columns = selected.names; create.Columns == nil {
		create.Columns = selected.definitions()
	}
	if create.To.Table != "" {
		create.To = r.qualified(create.To)
		v.target = create.To
		_, err = r.table(v.target)
	} else {
		inner := &parse.CreateTable{Schema: create.Schema, Storage: create.Storage}
		_, err = r.define(v.target, inner)
		create.InnerUUID, create.Schema, create.Storage = uuidOf(v.target), inner.Schema, inner.Storage
	}
	if err != nil {
		return err
	}
	create.Populate, r.views = false, append(r.views, v)
	if err := r.files.addTable(name, &create.Definition, create); err != nil || selected.batches == nil {
		return err
	}
	return r.insertByName(v, selected)
}

// sourceOf returns the leftmost table of a query, or no name.
func sourceOf(query parse.Query) parse.TableName {
	first, ok := query.(*parse.Select)
	if !ok {
		return parse.TableName{}
	}
	for from := first.From; ; {
		switch source := from.(type) {
		case *parse.Join:
			from = source.Left
		case *parse.ArrayJoin:
			from = source.Source
		case *parse.Table:
			if source.Name.Database != "" {
				return source.Name
			}
			if at := slices.IndexFunc(first.With, func(with parse.With) bool { return with.Name == source.Name.Table }); at >= 0 {
				return sourceOf(first.With[at].Query)
			}
			return sourceOf(source.Query)
		default:
			return parse.TableName{}
		}
	}
}

func (r *run) feedViews(b *block, depth int) error {
	for _, v := range r.views {
		if v.source != nameOf(b.table.Table) {
			continue
		}
		if depth == maxCascade {
			return errs.Limit("materialized views feed one another more than %d deep", maxCascade)
		}
		own := &run{Directory: r.Directory, options: r.options, env: new(*r.env)} // since the view may have SETTINGS
		own.env.Settings = &own.options.query
		selected, err := own.query(own.binderOver(b), v.query, true)
		if err == nil {
			selected.depth = depth + 1
			err = own.insertByName(v, selected)
		}
		if err != nil {
			return fmt.Errorf("materialized view %s: %w", v.name.Table, err)
		}
	}
	return nil
}

func nameOf(table *catalog.Table) parse.TableName {
	return parse.TableName{Database: table.Database, Table: table.Name}
}

// binderOver returns a binder for which a block's table has only the block's rows.
func (r *run) binderOver(b *block) *bind.Binder {
	rows := &bind.Generated{Load: func(used []*expr.Column) (vector.Batch, error) {
		var names []string
		for _, column := range used {
			names = append(names, column.Name)
		}
		columns, err := b.columns(names)
		return b.batch(columns), err
	}}
	for _, column := range b.table.Columns {
		if column.DefaultKind != parse.Ephemeral {
			rows.Columns = append(rows.Columns, expr.NewColumn(column.Name, column.Type))
		}
	}
	binder := r.binder()
	others := binder.Generated
	binder.Generated = func(name parse.TableName) (*bind.Generated, error) {
		if name == nameOf(b.table.Table) {
			return rows, nil
		}
		return others(name)
	}
	return binder
}

// insertByName gives a view's target those columns of a result that it has.
func (r *run) insertByName(v *view, selected *result) error {
	target, err := r.destination(v.target)
	if err != nil {
		return err
	}
	known, _ := insertable(target)
	kept := &result{depth: selected.depth, batches: make([]vector.Batch, len(selected.batches))}
	for i, name := range selected.names {
		if !slices.Contains(known, name) || !slices.Contains(v.columns, name) || slices.Contains(kept.names, name) {
			continue
		}
		kept.names, kept.types = append(kept.names, name), append(kept.types, selected.types[i])
		for j, batch := range selected.batches {
			kept.batches[j] = vector.Batch{Columns: append(kept.batches[j].Columns, batch.Columns[i]), Rows: batch.Rows}
		}
	}
	if kept.names == nil {
		return errors.New("it gives no column that its target has")
	}
	return r.insertResult(target, kept.names, kept)
}
