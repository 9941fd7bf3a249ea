// Package block holds rows of a table in memory, and makes of them what a part needs.
package block

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/parse"
)

// A Block is rows of a table, with values for some of its columns. It computes each other column
// when that is first needed, and only once, so that all that uses a DEFAULT such as rand() sees
// the same values.
type Block struct {
	Table *catalog.Table
	Rows  int
	// Written has the types that a part's files state, which an ALTER that left the bytes alone may have outdated.
	Written map[string]*types.Type

	binder *bind.Binder
	plan   *plan.Table
	given  map[string]Input
	known  map[string]vector.Vector // flat; nil for a column that is being computed
}

// An Input is what is given for a column.
type Input struct {
	// Values has the rows that are given, and no entry for the others, which get their default.
	Values vector.Vector
	// Given says for each row whether it has a value. It is needed only if some have none.
	Given []bool
}

// New returns a block. The binder is for the expressions of the table's definition.
func New(binder *bind.Binder, table *catalog.Table, rows int, given map[string]Input) *Block {
	return &Block{Table: table, Rows: rows, binder: binder, plan: &plan.Table{Table: table}, given: given, known: map[string]vector.Vector{}}
}

// Empty returns no rows of a table, over which expressions can be bound.
func Empty(binder *bind.Binder, table *catalog.Table) *Block {
	given := map[string]Input{}
	for _, column := range table.Columns {
		given[column.Name] = Input{Values: vector.New(column.Type)}
	}
	return New(binder, table, 0, given)
}

// Of returns a block that is given the named columns in all rows.
func Of(binder *bind.Binder, table *catalog.Table, rows int, names []string, columns []vector.Vector) *Block {
	given := map[string]Input{}
	for i, name := range names {
		given[name] = Input{Values: columns[i]}
	}
	return New(binder, table, rows, given)
}

// With returns a block that is given, in all rows, the stored columns that b is given and the others.
// If those are none, it is given all.
func (b *Block) With(others ...pack.Column) (*Block, error) {
	columns, err := b.Columns(b.GivenNames())
	if err != nil {
		return nil, err
	}
	if columns = append(columns, others...); len(columns) == 0 {
		return b.Complete()
	}
	return b.holding(columns), nil
}

// Without returns a block that computes the named columns anew.
func (b *Block) Without(names ...string) *Block {
	given := maps.Clone(b.given)
	for _, name := range names {
		delete(given, name)
	}
	return New(b.binder, b.Table, b.Rows, given)
}

// holding returns a block of the same table that is given other columns, at least one.
func (b *Block) holding(columns []pack.Column) *Block {
	given := map[string]Input{}
	for _, column := range columns {
		given[column.Name] = Input{Values: column.Values}
	}
	return New(b.binder, b.Table, columns[0].Values.Len(), given)
}

// IsStored reports whether parts have files for a column.
func IsStored(column *parse.ColumnDef) bool {
	return column.DefaultKind != parse.Alias && column.DefaultKind != parse.Ephemeral
}

// StoredNames returns the names of a table's stored columns.
func StoredNames(table *catalog.Table) (names []string) {
	for _, column := range table.Columns {
		if IsStored(&column.ColumnDef) {
			names = append(names, column.Name)
		}
	}
	return names
}

// GivenNames returns the names of the stored columns that the block is given.
func (b *Block) GivenNames() []string {
	return slices.DeleteFunc(StoredNames(b.Table), func(name string) bool { return b.given[name].Values == nil })
}

// Complete returns a block that is given all stored columns.
func (b *Block) Complete() (*Block, error) {
	columns, err := b.Columns(StoredNames(b.Table))
	if err != nil {
		return nil, err
	}
	return b.holding(columns), nil
}

// Take returns some of the rows, in the given order. Every Input must have all rows.
func (b *Block) Take(rows []uint32) *Block {
	given := map[string]Input{}
	for name, input := range b.given {
		given[name] = Input{Values: input.Values.Take(nil, rows)}
	}
	return New(b.binder, b.Table, len(rows), given)
}

// Concat returns the rows of blocks of one table, in all stored columns.
func Concat(blocks ...*Block) (*Block, error) {
	var all []pack.Column
	for _, name := range StoredNames(blocks[0].Table) {
		t := blocks[0].Table.Column(name).Type
		values := vector.New(t)
		for _, b := range blocks {
			if _, err := b.find(name); err != nil {
				return nil, err
			}
			values.Append(b.known[name])
		}
		all = append(all, pack.Column{Name: name, Type: t, Values: values})
	}
	return blocks[0].holding(all), nil
}

// Generated returns the rows as a table for queries, with further columns that SELECT * leaves out.
func (b *Block) Generated(virtual ...pack.Column) *bind.Generated {
	table, hidden := new(bind.Generated), map[string]vector.Vector{}
	for _, column := range b.Table.Columns {
		if column.DefaultKind != parse.Ephemeral {
			table.Columns = append(table.Columns, expr.NewColumn(column.Name, column.Type))
		}
		if !column.InStar() {
			table.Aliases = append(table.Aliases, column.Name)
		}
	}
	for _, column := range virtual {
		if b.Table.Column(column.Name) == nil {
			table.Columns, table.Aliases = append(table.Columns, expr.NewColumn(column.Name, column.Type)), append(table.Aliases, column.Name)
			hidden[column.Name] = column.Values
		}
	}
	table.Load = func(used []*expr.Column) (vector.Batch, error) {
		batch := vector.Batch{Rows: b.Rows}
		for _, column := range used {
			if _, err := b.find(column.Name); err != nil {
				return batch, err
			}
			batch.Columns = append(batch.Columns, cmp.Or(hidden[column.Name], b.known[column.Name]))
		}
		return batch, nil
	}
	return table
}

// Virtual returns the columns by which a query can tell where in a part some rows lie.
func Virtual(rows int, partName, partitionID string) []pack.Column {
	text := func(name, value string) pack.Column {
		return pack.Column{Name: name, Type: plan.VirtualColumns[name], Values: vector.Repeat(vector.OfStrings(value), rows)}
	}
	offsets := make([]uint64, rows)
	for row := range offsets {
		offsets[row] = uint64(row)
	}
	return []pack.Column{
		text("_part", partName), text("_partition_id", partitionID), {Name: "_part_offset", Type: types.UInt64, Values: vector.Of(offsets...)},
	}
}
