package writer

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

func (r *run) insert(insert *parse.Insert) error {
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
	selected, err := r.runner.Run(insert.Query)
	if err != nil {
		return err
	}
	b, err := r.blockOf(table, insert.Columns, selected)
	if err != nil {
		return err
	}
	return r.deliver(b, r.originOf(b, insert.Query))
}

// destination returns the table that an INSERT names, which for a materialized view is its target.
func (r *run) destination(name parse.TableName) (*catalog.Table, error) {
	table, err := r.table(name)
	for hops := 0; err == nil && table.Target.Table != "" && hops < maxCascade; hops++ {
		table, err = r.table(table.Target)
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(writableKinds, table.Kind) {
		return nil, errs.Unsupported("INSERT into %s, whose engine is %s", table, table.EngineName)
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
	given := map[string]*values.Column{}
	for _, name := range names {
		switch column := table.Column(name); {
		case column == nil:
			return nil, nil, errs.Unknown("column", name, known)
		case !slices.Contains(known, name) && (column.DefaultKind != parse.Materialized || !r.isOn("insert_allow_materialized_columns")):
			return nil, nil, fmt.Errorf("column %s is %s, so it takes no values", name, column.DefaultKind)
		case given[name] != nil:
			return nil, nil, fmt.Errorf("column %s is named twice", name)
		default:
			given[name] = values.NewColumn(r.binder, column.Type, checked)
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
			if row[j] != nil && !given[name].Given[i] && !r.isOn("input_format_null_as_default") {
				return fmt.Errorf("row %d, column %s: it cannot be NULL", i+1, name)
			}
		}
	}
	return r.insertGiven(table, len(rows), given)
}

// insertGiven inserts rows that the statement or its caller has spelled out.
func (r *run) insertGiven(table *catalog.Table, rows int, given map[string]*values.Column) error {
	b := r.newBlock(table, rows, given)
	return r.deliver(b, r.originOf(b, nil))
}

func (r *run) newBlock(table *catalog.Table, rows int, given map[string]*values.Column) *block.Block {
	inputs := map[string]block.Input{}
	for name, column := range given {
		inputs[name] = block.Input{Values: column.Values, Given: column.Given}
	}
	return block.New(r.schema.Binder, table, rows, inputs)
}

// blockOf gives the columns of a result to the named ones, by position.
func (r *run) blockOf(table *catalog.Table, names []string, selected *query.Result) (*block.Block, error) {
	names, _, err := r.inputs(table, names, false)
	if err != nil {
		return nil, err
	}
	if len(selected.Names) != len(names) {
		return nil, fmt.Errorf("the query gives %d values for %d columns", len(selected.Names), len(names))
	}
	return r.converted(table, names, selected)
}

// converted is blockOf for names that have been checked.
func (r *run) converted(table *catalog.Table, names []string, selected *query.Result) (*block.Block, error) {
	given := map[string]*values.Column{}
	for i, name := range names {
		given[name] = values.NewColumn(r.binder, table.Column(name).Type, false)
		if err := given[name].AddVector(selected.Types[i], selected.Columns[i]); err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
		if slices.Contains(given[name].Given, false) && !r.isOn("insert_null_as_default") {
			return nil, fmt.Errorf("column %s: it cannot be NULL", name)
		}
	}
	return r.newBlock(table, selected.Rows, given), nil
}
