package system

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

type column struct {
	*catalog.Column
	table    *table
	position int
}

// TypeName returns a column's type, as written if mergetree does not know it.
func TypeName(c *catalog.Column) string {
	if c.Type == nil {
		return c.ColumnDef.Type
	}
	return c.Type.String()
}

func (c column) bare() *types.Type {
	if c.Type == nil {
		return types.Nothing
	}
	return c.Type.Bare()
}

// size counts only Wide parts, as ClickHouse does: a Compact part records no sizes.
func (c column) size(measure func(data part.Size, marks int64) int64) int64 {
	return c.table.sum(func(ctx context.Context, p *catalog.TablePart) int64 {
		stored, _ := p.Stored(ctx, c.Name)
		if stored == nil {
			return 0
		}
		data, marks, _ := stored.Usage(ctx)
		return measure(data, marks)
	})
}

func (c column) in(key catalog.Key) bool { return slices.Contains(key.Columns, c.Name) }

func (c column) isExact() bool { return c.bare().IsInteger() || c.bare().Kind == types.KindDecimal }

// precision is in bits for an integer, and in digits for a decimal.
func (c column) precision() (precision, radix int64) {
	if t := c.bare(); t.Kind == types.KindDecimal {
		return int64(t.Precision), 10
	}
	return 8 * int64(c.bare().Width()), 2
}

func columnsOf(t *table) (columns []column) {
	for i, c := range t.definition().Columns {
		columns = append(columns, column{c, t, i + 1})
	}
	return columns
}

func (t Tables) columns() *bind.Generated {
	scale := func(c column) int64 { return int64(c.bare().Scale) }
	return withAlias(generate(across(t, columnsOf),
		str("database", func(c column) string { return c.table.database }),
		str("table", func(c column) string { return c.table.name }),
		str("name", func(c column) string { return c.Name }),
		str("type", func(c column) string { return TypeName(c.Column) }),
		size("position", func(c column) int64 { return int64(c.position) }),
		str("default_kind", func(c column) string { return string(c.DefaultKind) }),
		sql("default_expression", func(c column) string { return parse.Format(c.Default) }),
		size("data_compressed_bytes", func(c column) int64 { return c.size(func(s part.Size, _ int64) int64 { return s.Stored }) }),
		size("data_uncompressed_bytes", func(c column) int64 { return c.size(func(s part.Size, _ int64) int64 { return s.Decoded }) }),
		size("marks_bytes", func(c column) int64 { return c.size(func(_ part.Size, marks int64) int64 { return marks }) }),
		str("comment", func(c column) string { return c.Comment }),
		flag("is_in_partition_key", func(c column) bool { return c.in(own(c.table.definition()).PartitionKey) }),
		flag("is_in_sorting_key", func(c column) bool { return c.in(own(c.table.definition()).SortingKey) }),
		flag("is_in_primary_key", func(c column) bool { return c.in(own(c.table.definition()).PrimaryKey) }),
		flag("is_in_sampling_key", func(c column) bool { return mentions(own(c.table.definition()).SampleBy, c.Name) }),
		str("compression_codec", codec),
		size("character_octet_length", func(c column) int64 { return int64(c.bare().Length) }).
			where(func(c column) bool { return c.bare().Kind == types.KindFixedString }),
		size("numeric_precision", func(c column) int64 { precision, _ := c.precision(); return precision }).where(column.isExact),
		size("numeric_precision_radix", func(c column) int64 { _, radix := c.precision(); return radix }).where(column.isExact),
		size("numeric_scale", scale).where(column.isExact),
		size("datetime_precision", scale).where(func(c column) bool { return c.bare().IsDate() || c.bare().IsDateTime() }),
	), "column", "name")
}

func codec(c column) string {
	if len(c.Codecs) == 0 {
		return ""
	}
	return "CODEC(" + parse.FormatEngines(c.Codecs...) + ")"
}

func mentions(e parse.Expr, name string) (found bool) {
	parse.Walk(e, func(e parse.Expr) bool {
		ident, ok := e.(*parse.Ident)
		found = found || ok && slices.Equal(ident.Parts, []string{name})
		return true
	})
	return found
}
