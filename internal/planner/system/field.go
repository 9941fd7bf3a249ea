package system

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A field is one column of a table whose rows are Rs.
type field[R any] struct {
	name string
	typ  *types.Type
	add  func(column vector.Builder, row R)
}

// generate makes a table. Only the fields that a query names are worked out.
func generate[R any](list func() ([]R, error), fields ...field[R]) *bind.Generated {
	table := &bind.Generated{}
	for _, f := range fields {
		table.Columns = append(table.Columns, expr.NewColumn(f.name, f.typ))
	}
	table.Load = func(columns []*expr.Column) (vector.Batch, error) {
		rows, err := list()
		batch := vector.Batch{Rows: len(rows)}
		for _, column := range columns {
			values, f := vector.New(column.Type()), fields[slices.Index(table.Columns, column)]
			for _, row := range rows {
				f.add(values, row)
			}
			batch.Columns = append(batch.Columns, values)
		}
		return batch, err
	}
	return table
}

func str[R any](name string, value func(R) string) field[R] {
	return field[R]{name, types.String, func(column vector.Builder, row R) { column.(*vector.Strings).AddString(value(row)) }}
}

func number[T vector.Integer, R any](name string, t *types.Type, value func(R) T) field[R] {
	return field[R]{name, t, func(column vector.Builder, row R) { column.Append(vector.Of(value(row))) }}
}

func size[R any](name string, value func(R) int64) field[R] {
	return number(name, types.UInt64, func(row R) uint64 { return uint64(value(row)) })
}

func flag[R any](name string, value func(R) bool) field[R] {
	return field[R]{name, types.UInt8, func(column vector.Builder, row R) { column.Append(expr.Bool(value(row)).Value) }}
}

func uuid[R any](value func(R) string) field[R] {
	return field[R]{"uuid", types.UUID, func(column vector.Builder, row R) {
		if err := (text.Parser{Zone: calendar.UTC}).Parse(column, types.UUID, []byte(value(row))); err != nil {
			column.AppendZeros(1)
		}
	}}
}

// where makes a field NULL in the rows that it does not apply to.
func (f field[R]) where(applies func(R) bool) field[R] {
	return field[R]{f.name, types.Nullable(f.typ), func(column vector.Builder, row R) {
		if !applies(row) {
			column.AppendZeros(1)
			return
		}
		nullable := column.(*vector.Nullable)
		nullable.Nulls = append(nullable.Nulls, 0)
		f.add(nullable.Values.(vector.Builder), row)
	}}
}

// across lists the rows that belong to each table.
func across[R any](t Tables, rowsOf func(*table) []R) func() ([]R, error) {
	return func() (rows []R, err error) {
		tables, err := t.list()
		for _, table := range tables {
			rows = append(rows, rowsOf(table)...)
		}
		return rows, err
	}
}
