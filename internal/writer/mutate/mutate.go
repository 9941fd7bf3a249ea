// Package mutate changes the rows of one part as the commands of ALTER and OPTIMIZE ask.
package mutate

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// A Mutator works on blocks. Its Runner and Binder have the server's settings.
type Mutator struct {
	Runner query.Runner
	Binder *bind.Binder
	// Part is where the rows come from, if that is a part.
	Part part.Info
}

// rowNumber is a column that no user's expression would name.
const rowNumber = "_row number"

// selectFrom runs a query over a block.
func (m Mutator) selectFrom(b *block.Block, syntax *parse.Select) (*query.Result, error) {
	virtual := append(block.Virtual(b.Rows, m.Part.Name, m.Part.Partition),
		pack.Column{Name: rowNumber, Type: types.UInt32, Values: vector.Of(vector.Sequence(nil, b.Rows)...)})
	name := parse.TableName{Database: "_", Table: b.Table.Name} // subqueries must see the stored table
	syntax.From = &parse.Table{Name: name}
	return m.Runner.In(b.Table.Database).With(name, b.Generated(virtual...)).Run(syntax)
}

// matching returns the rows for which a condition holds, and there the values of some expressions.
func (m Mutator) matching(b *block.Block, condition parse.Expr, list ...parse.Expr) ([]uint32, []vector.Vector, error) {
	result, err := m.selectFrom(b, &parse.Select{Columns: append(query.Names(rowNumber), list...), Where: condition})
	if err != nil {
		return nil, nil, err
	}
	return vector.Values[uint32](nil, result.Columns[0]), result.Columns[1:], nil
}

func call(name string, args ...parse.Expr) parse.Expr { return &parse.Call{Name: name, Args: args} }

func castTo(t *types.Type, e parse.Expr) parse.Expr {
	return call("_CAST", e, &parse.Literal{Kind: parse.String, Text: t.String()})
}

// Apply carries out a command on rows. It returns b itself if nothing changes.
func (m Mutator) Apply(b *block.Block, command *parse.Command) (*block.Block, error) {
	switch command.Kind() {
	case parse.MutateDelete:
		return m.remove(b, command.Where)
	case parse.MutateUpdate:
		return m.update(b, command)
	case "MATERIALIZE COLUMN":
		return materialize(b, command.Name)
	case "MATERIALIZE TTL":
		return m.materializeTTL(b)
	case "MATERIALIZE INDEX", "DROP INDEX", "CLEAR INDEX": // a part is written with the table's indexes
		return b.With()
	}
	return b, nil
}

func (m Mutator) remove(b *block.Block, condition parse.Expr) (*block.Block, error) {
	rows, _, err := m.matching(b, condition)
	if err != nil || len(rows) == 0 {
		return b, err
	}
	kept := vector.Fill(nil, uint8(1), b.Rows)
	for _, row := range rows {
		kept[row] = 0
	}
	return b.Take(vector.Select(nil, kept)), nil
}

func (m Mutator) update(b *block.Block, command *parse.Command) (*block.Block, error) {
	var names []string
	var list []parse.Expr
	for _, assignment := range command.Assignments {
		if err := checkUpdate(b.Table, assignment.Column, names); err != nil {
			return nil, err
		}
		names, list = append(names, assignment.Column), append(list, castTo(b.Table.Column(assignment.Column).Type, assignment.Expr))
	}
	rows, values, err := m.matching(b, command.Where, list...)
	if err != nil || len(rows) == 0 {
		return b, err
	}
	columns, err := b.Columns(names)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		columns[i].Values = overlay(column, rows, values[i])
	}
	if b, err = b.With(columns...); err != nil {
		return nil, err
	}
	recomputed := dependents(b.Table, names)
	if b, err = recompute(b, recomputed); err != nil || !decidesExpiry(b.Table, append(names, recomputed...)) {
		return b, err
	}
	return m.Expire(b)
}

func checkUpdate(table *catalog.Table, name string, earlier []string) error {
	keys, engine := schema.KeyColumns(table), table.Engine
	isKey := func(name string) bool {
		return slices.Contains(keys, name) || name == engine.Version || name == engine.Sign
	}
	switch column := table.Column(name); {
	case column == nil:
		return errs.Unknown("column", name, table.ColumnNames())
	case !column.InStar():
		return fmt.Errorf("column %s is %s, so it cannot be updated", name, column.DefaultKind)
	case slices.Contains(earlier, name):
		return fmt.Errorf("column %s is updated twice", name)
	case isKey(name) || slices.ContainsFunc(dependents(table, []string{name}), isKey):
		return fmt.Errorf("column %s cannot be updated, because a key or the engine depends on it", name)
	}
	return nil
}

// overlay returns a column's values, with others in the given rows.
func overlay(column pack.Column, rows []uint32, others vector.Vector) vector.Vector {
	all, choices := vector.Clone(column.Type, column.Values), vector.Sequence(nil, column.Values.Len())
	for i, row := range rows {
		choices[row] = uint32(all.Len() + i)
	}
	all.Append(others)
	return all.Take(nil, choices)
}

// dependents returns the MATERIALIZED columns that are computed from any of the named ones. One that
// uses an EPHEMERAL column cannot be computed again.
func dependents(table *catalog.Table, changed []string) (names []string) {
	for _, column := range table.Columns {
		if column.DefaultKind != parse.Materialized {
			continue
		}
		uses := schema.Uses(table, column.Default)
		isChanged := func(name string) bool { return slices.Contains(changed, name) }
		isEphemeral := func(name string) bool { return table.Column(name).DefaultKind == parse.Ephemeral }
		if slices.ContainsFunc(uses, isChanged) && !slices.ContainsFunc(uses, isEphemeral) {
			names = append(names, column.Name)
		}
	}
	return names
}

// recompute gives columns the values of their expressions. Each sees the others' old values.
func recompute(b *block.Block, names []string) (*block.Block, error) {
	var columns []pack.Column
	for _, name := range names {
		column, err := b.Without(name).Columns([]string{name})
		if err != nil {
			return nil, err
		}
		columns = append(columns, column...)
	}
	return b.With(columns...)
}

// materialize leaves the values that were given for a DEFAULT column.
func materialize(b *block.Block, name string) (*block.Block, error) {
	switch column := b.Table.Column(name); {
	case column == nil:
		return nil, errs.Unknown("column", name, b.Table.ColumnNames())
	case column.Default == nil:
		return nil, fmt.Errorf("column %s has no expression", name)
	case slices.Contains(b.Table.SortingKey.Columns, name):
		return nil, fmt.Errorf("column %s is in the sorting key", name)
	case !block.IsStored(&column.ColumnDef) || column.DefaultKind == parse.Default && slices.Contains(b.GivenNames(), name):
		return b, nil
	}
	return recompute(b, []string{name})
}
