package system

import (
	"context"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/vfs"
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

// withAlias gives a column of a table a second name, which SELECT * leaves out.
func withAlias(table *bind.Generated, alias, name string) *bind.Generated {
	original := table.Columns[slices.IndexFunc(table.Columns, func(c *expr.Column) bool { return c.Name == name })]
	second, load := expr.NewColumn(alias, original.Type()), table.Load
	table.Columns, table.Aliases = append(table.Columns, second), append(table.Aliases, alias)
	table.Load = func(columns []*expr.Column) (vector.Batch, error) {
		columns = slices.Clone(columns)
		if i := slices.Index(columns, second); i >= 0 {
			columns[i] = original
		}
		return load(columns)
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
		addParsed(column, types.UUID, value(row), calendar.UTC)
	}}
}

// addParsed appends the value that a text spells, or else zero.
func addParsed(column vector.Builder, t *types.Type, value string, zone *calendar.Zone) {
	if err := (text.Parser{Zone: zone}).Parse(column, t, []byte(value)); err != nil {
		column.AppendZeros(1)
	}
}

// moment makes a DateTime field. A time that is unknown is the start of 1970.
func moment[R any](name string, value func(R) time.Time) field[R] {
	return number(name, types.DateTime, func(row R) uint32 { return uint32(max(value(row).Unix(), 0)) })
}

// enum makes a field whose values count the members from 0.
func enum[R any](name string, members []string, value func(R) string) field[R] {
	numbered := make([]types.Member, len(members))
	for i, member := range members {
		numbered[i] = types.Member{Name: member, Value: int16(i)}
	}
	t, _ := types.NewEnum(types.KindEnum8, numbered) // the members are few and distinct
	return number(name, t, func(row R) int8 { return int8(slices.Index(members, value(row))) })
}

// array makes a field of the values that element has for a row's items.
func array[R, E any](items func(R) []E, element field[E]) field[R] {
	return field[R]{element.name, types.Array(element.typ), func(column vector.Builder, row R) {
		elems := vector.New(element.typ)
		for _, item := range items(row) {
			element.add(elems, item)
		}
		column.Append(vector.ArrayOf(elems))
	}}
}

func strs[R any](name string, values func(R) []string) field[R] {
	return array(values, str(name, func(value string) string { return value }))
}

// tuple makes a field of the values of others, under their names.
func tuple[R any](name string, members ...field[R]) field[R] {
	names, memberTypes := make([]string, len(members)), make([]*types.Type, len(members))
	for i, member := range members {
		names[i], memberTypes[i] = member.name, member.typ
	}
	return field[R]{name, types.NamedTuple(names, memberTypes), func(column vector.Builder, row R) {
		values := column.(*vector.Tuple)
		for i, member := range members {
			member.add(values.Fields[i].(vector.Builder), row)
		}
		values.Rows++
	}}
}

// ofOwner makes the fields of one table serve another, each of whose rows belongs to a row of the first.
func ofOwner[R, O any](owner func(R) O, fields ...field[O]) []field[R] {
	borrowed := make([]field[R], len(fields))
	for i, f := range fields {
		borrowed[i] = field[R]{f.name, f.typ, func(column vector.Builder, row R) { f.add(column, owner(row)) }}
	}
	return borrowed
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

// modified returns when a file or a directory last changed, or the start of 1970.
func modified(ctx context.Context, path vfs.Path) time.Time {
	info, _ := path.Stat(ctx)
	return info.Stamp.Modified()
}
