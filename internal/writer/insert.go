package writer

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

func (r *run) insert(insert *parse.Insert) error {
	if err := r.set(insert.Settings); err != nil {
		return err
	}
	table, err := r.destination(insert.Table)
	if err != nil {
		return err
	}
	if insert.Query == nil && insert.Rows == nil {
		return r.insertData(table, insert)
	}
	if insert.Query == nil {
		return r.insertValues(table, insert.Columns, insert.Rows)
	}
	selected, err := r.query(r.binder(), insert.Query, true)
	if err != nil {
		return err
	}
	return r.insertResult(table, insert.Columns, selected)
}

// destination returns the table that rows for a name go to, which for a materialized view is its target.
func (r *run) destination(name parse.TableName) (*catalog.Table, error) {
	table, err := r.table(name)
	if err == nil && table.Target.Table != "" {
		table, err = r.table(table.Target)
	}
	if err != nil {
		return nil, err
	}
	if _, isTable := table.Definition.(*parse.CreateTable); !isTable || table.Kind != catalog.MergeTree && table.EngineName != "Null" {
		return nil, errs.Unsupported("INSERT into %s, whose engine is %s; only the MergeTree family and Null take rows", table, table.EngineName)
	}
	return table, nil
}

// insertable returns the columns that take values: first the listed ones, which an INSERT without
// names fills, and then the EPHEMERAL ones.
func insertable(table *catalog.Table) (names []string, listed int) {
	var ephemeral []string
	for _, column := range table.Columns {
		if column.InStar() {
			names = append(names, column.Name)
		} else if column.DefaultKind == parse.Ephemeral {
			ephemeral = append(ephemeral, column.Name)
		}
	}
	return append(names, ephemeral...), len(names)
}

// inputs returns the names that an INSERT gives values for, with an empty column for each.
func (r *run) inputs(table *catalog.Table, names []string, checked bool) ([]string, map[string]*values.Column, error) {
	known, listed := insertable(table)
	if names == nil {
		names = known[:listed]
	}
	given, binder := map[string]*values.Column{}, r.binder()
	for _, name := range names {
		switch column := table.Column(name); {
		case column == nil:
			return nil, nil, errs.Unknown("column", name, known)
		case !slices.Contains(known, name):
			return nil, nil, fmt.Errorf("column %s is %s, so it takes no values", name, column.DefaultKind)
		case given[name] != nil:
			return nil, nil, fmt.Errorf("column %s is named twice", name)
		default:
			given[name] = values.NewColumn(binder, column.Type, checked)
		}
	}
	return names, given, nil
}

func (r *run) insertValues(table *catalog.Table, names []string, rows [][]parse.Expr) error {
	names, given, err := r.inputs(table, names, false)
	if err != nil {
		return err
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return fmt.Errorf("row %d has %d values for %d columns", i+1, len(row), len(names))
		}
		for j, name := range names {
			if err := given[name].Add(row[j]); err != nil {
				return fmt.Errorf("row %d, column %s: %w", i+1, name, err)
			}
		}
	}
	return r.deliver(r.newBlock(table, len(rows), given), 0)
}

// A result is what a query gave.
type result struct {
	names   []string
	types   []*types.Type
	batches []vector.Batch
	depth   int // the number of materialized views that the rows came through
}

// query binds a query, and runs it if its rows are wanted.
func (r *run) query(binder *bind.Binder, syntax parse.Query, wantRows bool) (*result, error) {
	if err := r.set(bind.OutermostSettings(syntax)); err != nil {
		return nil, err
	}
	query, err := binder.Query(syntax)
	if err != nil {
		return nil, err
	}
	selected := &result{names: query.Names}
	for _, column := range query.Node.Columns() {
		selected.types = append(selected.types, column.Type())
	}
	if wantRows {
		selected.batches, err = r.collect(query.Node)
	}
	return selected, err
}

func (s *result) definitions() []parse.ColumnDef {
	columns := make([]parse.ColumnDef, len(s.names))
	for i, name := range s.names {
		columns[i] = parse.ColumnDef{Name: name, Type: s.types[i].String()}
	}
	return columns
}

// insertResult gives the columns of a result to the named ones, by position.
func (r *run) insertResult(table *catalog.Table, names []string, selected *result) error {
	names, given, err := r.inputs(table, names, false)
	if err != nil {
		return err
	}
	if len(selected.names) != len(names) {
		return fmt.Errorf("the query gives %d values for %d columns", len(selected.names), len(names))
	}
	rows := 0
	for _, batch := range selected.batches {
		for i, name := range names {
			if err := given[name].AddVector(selected.types[i], batch.Columns[i]); err != nil {
				return fmt.Errorf("column %s: %w", name, err)
			}
		}
		rows += batch.Rows
	}
	return r.deliver(r.newBlock(table, rows, given), selected.depth)
}

// deliver stores a block, and feeds it to the materialized views of its table.
func (r *run) deliver(b *block, depth int) error {
	if b.rows == 0 {
		return nil
	}
	if err := b.checkConstraints(); err != nil {
		return err
	}
	if b.table.Kind == catalog.MergeTree {
		if err := r.store(b); err != nil {
			return err
		}
	}
	return r.feedViews(b, depth)
}
