package writer

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// alterView carries out the commands on a view's own definition.
func (r *run) alterView(view *catalog.Table, commands []parse.Command) (err error) {
	create := new(*view.Definition.(*parse.CreateView))
	for _, command := range commands {
		switch kind := command.Kind(); {
		case kind == "MODIFY COMMENT":
			create.Comment = command.Text
		case kind == "MODIFY SQL SECURITY" || kind == "MODIFY DEFINER":
		case kind == "MODIFY REFRESH" && create.Refresh != "":
			create.Refresh = command.Text
		case kind == "COMMENT COLUMN" && view.Column(command.Name) != nil:
			create.Columns = slices.Clone(create.Columns)
			create.Columns[slices.Index(view.ColumnNames(), command.Name)].Comment = command.Text
		case kind == "MODIFY QUERY" && create.Materialized:
			if create, err = r.withQuery(view, *create, command.Query); err != nil {
				return err
			}
		default:
			return fmt.Errorf("view %s takes no such %s", view, kind)
		}
	}
	r.files.Put(schema.NameOf(view), view.UUID, create)
	return nil
}

func (r *run) withQuery(view *catalog.Table, written parse.CreateView, syntax parse.Query) (*parse.CreateView, error) {
	written.Query = syntax
	create, err := schema.Resolve(r.schema, &written)
	if err != nil {
		return nil, err
	}
	create.Columns = nil
	described, err := r.describeView(create)
	if err != nil || described == nil {
		create.Columns = written.Columns
		return create, err
	}
	target, err := r.table(view.Target)
	if err != nil || !hasInner(view) {
		return create, err
	}
	takeTypes(create, target)
	return create, r.checkTarget(described, target)
}

// takeTypes gives a view's columns the types that they have in its target.
func takeTypes(view *parse.CreateView, target *catalog.Table) {
	view.Columns = slices.Clone(view.Columns)
	for i, column := range view.Columns {
		if stored := target.Column(column.Name); stored != nil {
			view.Columns[i].Type = stored.ColumnDef.Type
		}
	}
}

// checkUnusedByViews refuses to drop a column that a materialized view reads.
func (r *run) checkUnusedByViews(old, altered *catalog.Table) error {
	for _, view := range r.viewsOf(schema.NameOf(old)) {
		rows := r.noRows(old).Generated()
		var used []*expr.Column
		load := rows.Load
		rows.Load = func(columns []*expr.Column) (vector.Batch, error) {
			used = append(used, columns...)
			return load(columns)
		}
		_, err := r.runner.In(view.Name.Database).With(schema.NameOf(old), rows).Describe(view.Definition.(*parse.CreateView).Query)
		if err = errs.UnlessUnsupported(err); err != nil {
			return fmt.Errorf("materialized view %s: %w", view.Name.Table, err)
		}
		for _, column := range used {
			if altered.Column(column.Name) == nil {
				return fmt.Errorf("materialized view %s uses column %s", view.Name.Table, column.Name)
			}
		}
	}
	return nil
}
